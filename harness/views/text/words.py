"""Numbers and pieces of sentences, as a reader should see them."""

import math
from collections.abc import Mapping, Sequence


def listed(items: Sequence[str], last: str = "and") -> str:
    """Joins items, as in "a, b and c"."""
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def abridged_list(items: Sequence[str], noun: str, most: int = 6) -> str:
    """Joins items as `listed` does, but ends a long list with a count."""
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more {noun}"]
    return listed(items)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest alone, which may be a user's name."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 seed" and "20 seeds"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def number(value: float | None, missing: str = "n/a") -> str:
    """A number with as many decimals as are worth reading."""
    if value is None:
        return missing
    if math.isnan(value):
        return "unknown"
    if value == math.inf:
        return "infinite"
    if abs(value) >= 100:
        return f"{value:,.0f}"
    decimals = 1 if abs(value) >= 1 else 3
    rounded = round(value, decimals) + 0.0  # adding 0 turns -0 into 0
    return f"{rounded:.{decimals}f}".rstrip("0").rstrip(".")


def significant(value: float) -> str:
    """Three significant digits, or all of a whole part that has more, on any scale."""
    if abs(value) >= 1e15:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"


def setting_text(value: object) -> str:
    """A setting's value without Python's brackets and quotes."""
    if isinstance(value, Mapping):
        return f"({', '.join(f'{key}: {setting_text(entry)}' for key, entry in value.items())})"
    if isinstance(value, list | tuple):
        parts = [
            f"({setting_text(item)})" if isinstance(item, list | tuple) else setting_text(item)
            for item in value
        ]
        return ", ".join(parts) or "none"
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def describe(settings: Mapping[str, object]) -> str:
    """Settings in words, as in "course authors, episodes 20"."""
    return ", ".join(f"{key} {value}" for key, value in settings.items() if value not in (None, {}))
