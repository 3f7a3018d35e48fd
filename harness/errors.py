"""The failures that users see as one message instead of a traceback."""

import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from types import ModuleType

NEAT_VERSION = "2.0.0"  # later versions breed differently


class InputError(ValueError):
    """A file, option or function from the user is wrong. The command exits with 2."""


class MissingExtraError(InputError, ImportError):
    """An optional library is needed."""


class NewerFormatError(InputError):
    """A file is from a later release."""


class WrongWorkerError(InputError):
    """A cluster's worker has other versions. That stops a study, where a failed run does not."""


class ChangedError(InputError):
    """The user's code, its data or a library is not what it was. That stops a study too."""


class UnknownParameterError(InputError):
    """A function does not take this parameter, which another arm's function may."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key  # as `--set` has it


class DamagedError(InputError):
    """A run cannot go on from what is in its folder."""


class RunError(RuntimeError):
    """Work stopped although the input was valid. The command exits with 1."""


class WriteError(RunError):
    """A file could not be written, for example because the disk is full."""


class BusyError(WriteError):
    """A file could not be replaced, as on Windows while a spreadsheet has it open."""


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Turns a check's ValueError into a refusal that names the file or option at fault."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


@contextmanager
def as_damage() -> Iterator[None]:
    """Marks a fault in one of a run's own files as damage."""
    try:
        yield
    except NewerFormatError:
        raise
    except InputError as error:
        raise DamagedError(str(error)) from None


def described(error: BaseException) -> str:
    """An error in words, with the last line of the user's own code that it passed through."""
    return f"{type(error).__name__}: {error}{last_users_line(error)}"


def last_users_line(error: BaseException) -> str:
    """The last line of the user's code that an error passed through, in brackets, if any."""
    libraries = map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))
    not_the_users = ("<frozen", str(Path(__file__).parent), *libraries)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not frame.f_code.co_filename.startswith(not_the_users):
            return f" ({Path(frame.f_code.co_filename).name}, line {line})"
    return ""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message that refuses `name` and offers the nearest valid spelling."""
    choices = sorted(valid)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    if nearest:
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    if len(choices) > 30:
        nearest = get_close_matches(str(name).lower(), choices, cutoff=0)
        return f"unknown {kind} {name!r}; the nearest are: {', '.join(nearest)}"
    return f"unknown {kind} {name!r}; choose from: {', '.join(choices) or 'none'}"


def abridged(names: Sequence[str]) -> str:
    """Names with commas between, and only the first and last of a long list."""
    return ", ".join(names if len(names) <= 12 else [*names[:3], "...", names[-1]])


def require_between(option: str, value: int, low: int, high: int) -> None:
    """Refuses an option whose value is out of range. Both ends are allowed."""
    if not low <= value <= high:
        raise InputError(f"{option} is {value}; give a number from {low:,} to {high:,}")


def require_unchanged(folder: object, changes: str, remedy: str = "choose another --out") -> None:
    """Refuses to go on in a folder if there are `changes`, which are in words."""
    if changes:
        problem = f"{folder} was started with other settings: {changes}"
        raise InputError(f"{problem}. Use the same ones, or {remedy}")


def require_neat_python() -> None:
    """Says what is wrong if `import neat` would give anything but the version that we support."""
    try:
        module = import_module("neat")
    except Exception as error:
        found = f"it fails with {error!r}"
    else:
        if not hasattr(module, "DefaultGenome"):
            found = f"it gives {getattr(module, '__file__', None) or module}"
        elif getattr(module, "__version__", None) != NEAT_VERSION:
            found = f"its version is {getattr(module, '__version__', 'older')}"
        else:
            return
    raise RunError(
        f"'import neat' must give neat-python {NEAT_VERSION}, but {found}. A file called neat.py "
        "hides it, and so does the unrelated package 'neat'. Rename the file, or run: "
        f"pip uninstall neat neat-python && pip install neat-python=={NEAT_VERSION}"
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional library, or says which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs the '{extra}' extra, as {error.name} is not installed. "
            f'Run: pip install "flappy-neat[{extra}]"'
        ) from None
