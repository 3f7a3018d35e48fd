"""Tables and numbers as text."""

import math
import re
from collections.abc import Mapping, Sequence
from html import escape

from harness.files.table import Table

PRINTED_COLUMNS = 9  # that fit across A4


def as_markdown(table: Table) -> str:
    lines = [map(_literal, table.header), ["---"] * len(table.header)]
    lines += [map(_literal, row) for row in table.rows]
    grid = ["\n".join(f"| {' | '.join(cells)} |" for cells in lines)] * bool(table.rows)
    return "\n\n".join([f"## {_literal(table.title)}", *grid, *map(_literal, table.notes)]) + "\n"


def as_html(table: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        labels = [f' data-label="{escape(name)}"' for name in table.header] or [""] * len(cells)
        pairs = zip(labels, cells, strict=False)
        inner = "".join(f"<{tag}{label}>{_whole_words(cell)}</{tag}>" for label, cell in pairs)
        return f"<tr>{inner}</tr>"

    heading = f"<h2>{escape(table.title)}</h2>" if table.title else ""
    if not table.rows:
        return heading + "".join(f"<p>{_whole_words(note)}</p>" for note in table.notes)
    grid = f"<thead>{row('th', table.header)}</thead>" if table.header else ""
    grid += "".join(row("td", cells) for cells in table.rows)
    notes = "".join(f'<p class="note">{_whole_words(note)}</p>' for note in table.notes)
    kind = ' class="wide"' if len(table.header) > PRINTED_COLUMNS else ""
    return f'{heading}<div class="scroll" tabindex="0"><table{kind}>{grid}</table></div>{notes}'


def _whole_words(text: str) -> str:
    """A browser would break a name such as low-elitism.ini at its hyphen."""
    text = text.replace("< ", "<\N{NO-BREAK SPACE}")  # as in "p < 0.001"
    words = [escape(word) for word in text.split(" ")]
    return " ".join(f'<span class="word">{word}</span>' if "-" in word else word for word in words)


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&~$])", r"\\\1", " ".join(text.split()))


def number(value: float | None, missing: str = "n/a") -> str:
    """As many decimals as are worth reading."""
    if value is None:
        return missing
    if math.isnan(value):
        return "unknown"
    if value == math.inf:
        return "infinite"
    decimals = 0 if abs(value) >= 100 else 1 if abs(value) >= 1 else 3
    text = f"{round(value, decimals) + 0.0:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def significant(value: float) -> str:
    """Three significant digits, or all of a whole part that has more, on any scale."""
    if abs(value) >= 1e15:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"


def describe(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in settings.items() if value is not None)
