"""Tables and numbers as text."""

import math
import re
from collections.abc import Mapping

from harness.files.table import Table


def as_markdown(table: Table) -> str:
    lines = [map(_literal, table.header), ["---"] * len(table.header)]
    lines += [map(_literal, row) for row in table.rows]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"## {_literal(table.title)}", grid, *map(_literal, table.notes)]) + "\n"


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


def describe(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in settings.items() if value is not None)
