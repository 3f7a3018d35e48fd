"""Tables as Markdown and as HTML, in which users' text stays text."""

import re
from collections.abc import Sequence
from html import escape

from harness.files.table import TextTable

PRINTED_COLUMNS = 9  # that fit across A4


def as_markdown_page(title: str, tables: Sequence[TextTable]) -> str:
    return "\n".join([f"# {_literal(title)}\n", *map(as_markdown, tables)])


def as_markdown(table: TextTable) -> str:
    blocks = [f"## {_literal(table.title)}"]
    if table.rows:
        lines = [map(_literal, table.header), ["---"] * len(table.header)]
        lines += [map(_literal, row) for row in table.rows]
        blocks.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    blocks += map(_literal, table.notes)
    return "\n\n".join(blocks) + "\n"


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


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&~$])", r"\\\1", " ".join(text.split()))
