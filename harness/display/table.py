"""A table of text that the terminal, Markdown and the page all show alike."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def as_markdown(self) -> str:
        lines = [map(_literal, self.header), ["---"] * len(self.header)]
        lines += [map(_literal, row) for row in self.rows]
        grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        return "\n\n".join([f"## {_literal(self.title)}", grid, *map(_literal, self.notes)]) + "\n"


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
