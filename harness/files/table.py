"""A table of text, as study.json stores it and every view shows it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class TextTable(NamedTuple):
    """A titled table with notes beneath it. Without rows, it is a heading with paragraphs."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def facts_table(title: str, facts: Mapping[str, object], notes: Sequence[str] = ()) -> TextTable:
    """A row for each name and its value. One that is None is left out."""
    rows = [[name, str(value)] for name, value in facts.items() if value is not None]
    return TextTable(title, [], rows, notes)
