"""Tables, pictures and videos as HTML that needs no other file. Users' text stays text."""

import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape

from harness.files.table import TextTable

PRINTED_COLUMNS = 9  # that fit across A4


def as_html(table: TextTable) -> str:
    heading = f"<h2>{escape(table.title)}</h2>" if table.title else ""
    if not table.rows:
        return heading + "".join(f"<p>{_whole_words(note)}</p>" for note in table.notes)
    grid = f"<thead>{_html_row('th', table.header, table.header)}</thead>" if table.header else ""
    grid += "".join(_html_row("td", cells, table.header) for cells in table.rows)
    notes = "".join(f'<p class="note">{_whole_words(note)}</p>' for note in table.notes)
    kind = ' class="wide"' if len(table.header) > PRINTED_COLUMNS else ""
    return f'{heading}<div class="scroll" tabindex="0"><table{kind}>{grid}</table></div>{notes}'


def _html_row(tag: str, cells: Sequence[str], header: Sequence[str]) -> str:
    """Each cell carries its column's name, for a screen too narrow to show a header."""
    labels = [f' data-label="{escape(name)}"' for name in header] or [""] * len(cells)
    pairs = zip(labels, cells, strict=False)
    inner = "".join(f"<{tag}{label}>{_whole_words(cell)}</{tag}>" for label, cell in pairs)
    return f"<tr>{inner}</tr>"


def _whole_words(text: str) -> str:
    """A browser would break a name such as low-elitism.ini at its hyphen."""
    text = text.replace("< ", "<\N{NO-BREAK SPACE}")  # as in "p < 0.001"
    if re.fullmatch(r"[\d,]+ of [\d,]+", text):
        text = text.replace(" ", "\N{NO-BREAK SPACE}")
    words = [escape(word) for word in text.split(" ")]
    return " ".join(f'<span class="word">{word}</span>' if "-" in word else word for word in words)


def data_url(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def image_html(content: bytes, about: str, kind: str = "image/png") -> str:
    return f'<img alt="{escape(about)}" src="{data_url(content, kind)}">'


def video_html(mp4: bytes) -> str:
    source = data_url(mp4, "video/mp4")
    behaviour = "controls autoplay loop muted playsinline"
    return f'<video {behaviour} style="max-width: 100%" src="{source}"></video>'
