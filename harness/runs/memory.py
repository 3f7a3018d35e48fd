"""A `combine` function's memory as JSON, wherever reading that back gives exactly what it was."""

import json
from typing import Any

from pydantic_core import to_json

_PLAIN = {int, float, str, bool, type(None)}


def memory_text(memory: dict[Any, Any]) -> str | None:
    """The memory as text, or None if a copy would not be exactly the same.

    That is so if it holds one list or dictionary in two places, or anything but those, tuples,
    numbers and text. Even a set's order depends on what it has held, which a copy would not share.
    """
    try:
        return to_json(_tagged(memory, set())).decode()
    except (ValueError, RecursionError):
        return None


def read_memory(text: str) -> dict[Any, Any]:
    """Reads what `memory_text` gave."""
    return dict(json.loads(text, object_hook=_untagged))


def _tagged(value: Any, seen: set[int]) -> Any:
    """JSON has no tuples, and only text for keys, so those two kinds are spelt out."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind not in (tuple, list, dict) or id(value) in seen:
        raise ValueError
    if kind is not tuple:
        seen.add(id(value))
    if kind is dict:
        return {"keys": _items(list(value), seen), "values": _items(list(value.values()), seen)}
    return {"tuple": _items(value, seen)} if kind is tuple else _items(value, seen)


def _items(values: Any, seen: set[int]) -> Any:
    if _PLAIN.issuperset(map(type, values)):  # most of a large archive, and far quicker
        return values
    return [_tagged(value, seen) for value in values]


def _untagged(tagged: dict[str, list[Any]]) -> Any:
    if "tuple" in tagged:
        return tuple(tagged["tuple"])
    return dict(zip(tagged["keys"], tagged["values"], strict=True))
