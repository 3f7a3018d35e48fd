"""Tables as Markdown, in which users' text stays text."""

import re
from collections.abc import Sequence

from harness.files.table import TextTable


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


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&~$])", r"\\\1", " ".join(text.split()))
