"""Pieces of sentences that several views share."""

from collections.abc import Sequence


def listed(items: Sequence[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def counted(count: int, noun: str) -> str:
    """As in "1 seed" and "20 seeds"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
