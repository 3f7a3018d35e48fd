"""What the tests of pages share."""

import os
import shutil

import pytest

from harness import report

READY = "#replay[aria-busy=false]"
# Notes where each bird-sized picture really lands on the canvas, in game pixels.
SPY = """
const original = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (picture, x, y, width, height) {
  const { e, f } = this.getTransform(), scale = this.canvas.height / 512;
  if (width === 288) window.drawn = []; // the sky begins a frame
  if (width === 44) window.lastBird = [e / scale, f / scale];
  const kind = { 44: "bird", 52: "pipe", 34: "box", 14: "contact" }[width];
  if (kind) window.drawn?.push([kind, e / scale, f / scale]);
  original.call(this, picture, x, y, width, height);
};
const stroke = CanvasRenderingContext2D.prototype.stroke;
window.strokes = {};
CanvasRenderingContext2D.prototype.stroke = function () {
  strokes[this.strokeStyle] = (strokes[this.strokeStyle] ?? 0) + 1;
  window.drawn?.push([this.strokeStyle]);
  stroke.call(this);
};
"""


def find_browser(variable, *names):
    program = next(filter(None, map(shutil.which, (os.environ.get(variable, ""), *names))), None)
    if not program:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(f"{names[0]} is absent")
    return program


def opened(browser, folder, width=375, height=667):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.add_init_script(SPY)
    page.goto(report(folder).resolve().as_uri())
    page.wait_for_selector(READY)
    return page


def assert_fits_a_phone(page):
    top, controls = (page.locator(selector).bounding_box() for selector in ("#canvas", ".controls"))
    assert top["height"] > 170
    assert controls["y"] + controls["height"] - top["y"] <= 667
    page.evaluate(
        "document.querySelectorAll('details').forEach((element) => (element.open = true))"
    )
    widest = "Math.max(...[...document.querySelectorAll('td, img, select, button')].map("
    assert page.evaluate(widest + "(element) => element.getBoundingClientRect().right))") <= 375
