import pytest
from playwright.sync_api import sync_playwright

from tests.optional.page.browsing import find_browser


@pytest.fixture(scope="module")
def browser():
    program = find_browser("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)
