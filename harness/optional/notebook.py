"""Shows tables, a page or a video in the cell of a notebook that is running us."""

import sys
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from harness.files.table import TextTable
from harness.optional.markup import as_html, image_html, video_html

if TYPE_CHECKING:
    from harness.views.figures.style import Picture

PAGE_HEIGHT = 760


def cell_html(*tables: TextTable) -> str:
    """Left to itself, Jupyter would typeset a name with two $ in it as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(as_html, tables))}</div>'


def show_page(page: str) -> None:
    """In a frame of its own, so that its styles and the notebook's leave each other alone."""
    style = f"width: 100%; height: {PAGE_HEIGHT}px; border: 0"
    _show(f'<iframe title="The report" style="{style}" srcdoc="{escape(page)}"></iframe>', "a page")


def pictures_html(pictures: Mapping[str, "Picture"]) -> str:
    """Figures side by side."""
    images = [
        image_html(picture._repr_png_(), str(picture.get_label())) for picture in pictures.values()
    ]
    style = "display: flex; flex-wrap: wrap; gap: 8px; align-items: start"
    return f'<div style="{style}">{"".join(images)}</div>'


def show_recording(content: bytes, path: Path | None) -> None:
    """Shows the bytes of a .gif or an .mp4. One that has no file is an .mp4."""
    if path and path.suffix.lower() == ".gif":
        _show(image_html(content, "The champion at play", "image/gif"), "a recording")
    else:
        _show(video_html(content), "a recording")


def _show(html: str, instead: str) -> None:
    bundle = {"text/html": html, "text/plain": f"<{instead}, which this console cannot show>"}
    sys.modules["IPython"].display.display(bundle, raw=True)
