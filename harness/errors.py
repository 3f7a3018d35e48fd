"""The failures that users see as one message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """A file, option or function from the user is wrong. The command exits with 2."""


class MissingExtraError(InputError, ImportError):
    """An optional library is needed."""


class RunError(RuntimeError):
    """Work stopped although the input was valid. The command exits with 1."""


class WriteError(RunError):
    """A file could not be written, for example because the disk is full."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message that refuses `name` and offers the nearest valid spelling."""
    choices = sorted(valid)
    if nearest := get_close_matches(str(name).lower(), choices, n=1):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    if len(choices) > 30:
        nearest = get_close_matches(str(name).lower(), choices, cutoff=0)
        return f"unknown {kind} {name!r}; the nearest are: {', '.join(nearest)}"
    return f"unknown {kind} {name!r}; choose from: {', '.join(choices) or 'none'}"


def require_between(option: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InputError(f"{option} is {value}; give a number from {low:,} to {high:,}")


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs the '{extra}' extra, as {error.name} is not installed. "
            f'In the flappy-neat checkout, run: pip install -e ".[{extra}]"'
        ) from None
