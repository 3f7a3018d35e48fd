"""A table of text, as study.json stores it and every view shows it."""

from collections.abc import Sequence
from typing import NamedTuple


class TextTable(NamedTuple):
    """Its notes go beneath it. Without rows, it is a heading with paragraphs."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
