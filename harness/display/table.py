"""A table of text that the terminal, Markdown and the page all show alike."""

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
