import re

import pytest

from tests.support import DOCS

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)\s]*)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.is_file(), link
        assert anchor in anchors(target) if anchor else name, link


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    for page in pages:
        assert f"(docs/{page.relative_to(DOCS).as_posix()})" in readme.read_text()
