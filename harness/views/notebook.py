"""Shows tables, a page or a video in the cell of a notebook that is running us."""

import sys
from html import escape

from harness.files.table import TextTable
from harness.views.text.embedding import image_html, video_html
from harness.views.text.tables import as_html

PAGE_HEIGHT = 760


def is_in_notebook() -> bool:
    """A kernel has imported IPython already, so nobody else needs to have it."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def cell_html(*tables: TextTable) -> str:
    """Left to itself, Jupyter would typeset a name with two $ in it as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(as_html, tables))}</div>'


def show_page(page: str) -> None:
    """In a frame of its own, so that its styles and the notebook's leave each other alone."""
    style = f"width: 100%; height: {PAGE_HEIGHT}px; border: 0"
    _show(f'<iframe title="The report" style="{style}" srcdoc="{escape(page)}"></iframe>', "a page")


def show_recording(content: bytes, suffix: str) -> None:
    """The bytes of a .gif or an .mp4."""
    if suffix == ".gif":
        _show(image_html(content, "The champion at play", "image/gif"), "a recording")
    else:
        _show(video_html(content), "a recording")


def _show(html: str, instead: str) -> None:
    bundle = {"text/html": html, "text/plain": f"<{instead}, which this console cannot show>"}
    sys.modules["IPython"].display.display(bundle, raw=True)
