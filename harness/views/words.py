"""Pieces of sentences that several views share."""

import shlex
from collections.abc import Sequence


def listed(items: Sequence[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def counted(count: int, noun: str) -> str:
    """As in "1 seed" and "20 seeds"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def command(*words: object) -> str:
    """A command that can be pasted into a shell, whatever its words hold."""
    return shlex.join(["flappy-neat", *map(str, words)])
