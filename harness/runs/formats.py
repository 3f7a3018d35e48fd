"""The formats in which we store a run's state, and the version of every JSON file.

Whatever release wrote a file, it is read in today's format. `upgrades.py` does the converting.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from harness.core.history import HistoryRow
from harness.errors import DamagedError, InputError, as_damage
from harness.files.reading import MAX_STORED_BYTES, pop_format, read_csv, read_json
from harness.files.writing import write_csv, write_file, write_json
from harness.runs import upgrades
from harness.schema import Settings, validate

# Takes a file's data, its version and its folder, and returns the data in today's format.
Upgrade = Callable[[dict[str, Any], int, Path], dict[str, Any]]


@dataclass(frozen=True)
class Format:
    """One kind of file, which always has the same name in its folder."""

    name: str
    version: int
    upgrade: Upgrade | None = None

    def is_in(self, folder: Path) -> bool:
        return (folder / self.name).is_file()

    def read(self, folder: Path) -> dict[str, Any]:
        """The file's data, without its version.

        Raises:
            InputError: It is missing, damaged, or from a later release.
        """
        path = folder / self.name
        data = read_json(path, MAX_STORED_BYTES)
        version = pop_format(data, path, self.version)
        if version == self.version:
            return data
        assert self.upgrade
        try:
            return self.upgrade(data, version, folder)
        except (AttributeError, LookupError, OSError, SyntaxError, TypeError, ValueError):
            raise InputError(f"{path} is damaged, or does not belong in its folder") from None

    def stamped(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """The data with its version."""
        return {"format": self.version, **data}

    def write(self, folder: Path, data: Mapping[str, Any]) -> None:
        write_json(folder / self.name, self.stamped(data))


RUN = Format("run.json", 3, upgrades.run)
START = Format("start.json", 1)
CHECKPOINT = Format("checkpoint.json", 4, upgrades.checkpoint)
FINDING = Format("finding.json", 4, upgrades.finding)
STUDY = Format("study.json", 4, upgrades.study)
TUNING = Format("tuning.json", 3, upgrades.tuning)
HISTORY_FILE = "history.csv"


class Solving(Settings):
    """What it takes to solve a run's task."""

    # To reach a mean score, to be proved immortal, or to pass every scenario of one of three kinds.
    rule: Literal["mean", "proof", "validation", "goal", "training"]
    scenarios: int = 0  # how many, for the last two


class RunInfo(Settings):
    """run.json: a run's settings and how it went. Written first, it marks a folder as ours."""

    name: str
    generations: int  # the budget
    settings: dict[str, Any]  # all the others, which must not change when the run goes on
    versions: dict[str, str]
    solving: Solving
    ended: str | None = None
    cpu_seconds: float = 0.0


def read_run(folder: Path) -> RunInfo:
    """Reads a folder's run.json. Any fault in it is a `DamagedError`."""
    with as_damage():
        if not RUN.is_in(folder):
            raise InputError(f"{folder} is not a run folder: it has no {RUN.name}")
        return validate(RunInfo, RUN.read(folder), folder / RUN.name)


class Checkpoint(NamedTuple):
    """checkpoint.json: what a run needs in order to go on, besides its history."""

    generations: int
    hidden_state: bool  # whether the user's code had remembered anything by itself
    trainer: dict[str, Any]  # from `Trainer.state`
    memory: str | None  # that of a `combine` function, or None if unsaved or hidden_state
    pedigree: dict[str, Any]  # from `Pedigree.state`
    is_outdated: bool = False  # whether it lacks something that is now kept

    @property
    def is_complete(self) -> bool:
        """Whether it holds all that the user's code had remembered."""
        return not self.hidden_state and self.memory is not None

    def save(self, folder: Path) -> None:
        # It is large and saved often, so it takes the quickest way to JSON.
        write_file(folder / CHECKPOINT.name, to_json(CHECKPOINT.stamped(self._asdict())))


def read_checkpoint(folder: Path) -> Checkpoint | None:
    """A folder's checkpoint, if it has one. Any fault in it is a `DamagedError`."""
    if not CHECKPOINT.is_in(folder):
        return None
    with as_damage():
        data = CHECKPOINT.read(folder)
    try:
        return Checkpoint(**data)
    except TypeError:
        raise DamagedError(f"{folder / CHECKPOINT.name} is damaged") from None


_COLUMNS = [column.name for column in fields(HistoryRow)]
_TEXT_COLUMNS = {column.name for column in fields(HistoryRow) if column.type is str}
_ROWS = TypeAdapter(list[HistoryRow])


def write_history(folder: Path, history: Sequence[HistoryRow]) -> None:
    """Writes history.csv. It has no clock times, so equal runs give equal bytes."""
    write_csv(folder / HISTORY_FILE, [_COLUMNS, *map(attrgetter(*_COLUMNS), history)])


def read_history(folder: Path) -> list[HistoryRow]:
    """Reads a folder's history.csv. Any fault in it is a `DamagedError`."""
    path = folder / HISTORY_FILE
    try:
        rows = upgrades.history_rows(read_csv(path))
        return _ROWS.validate_python(list(map(_without_blanks, rows)))
    except OSError as error:
        raise DamagedError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        index, name, *_ = first["loc"]
        cell = f"{name} is {first['input']!r} in row {int(index) + 1}"
        raise DamagedError(f"{path} is damaged: {cell}. {first['msg']}") from None
    except ValueError:
        raise DamagedError(f"{path} is damaged: it is empty, or not a run's history") from None


def _without_blanks(row: Mapping[str, str]) -> dict[str, str]:
    return {name: cell for name, cell in row.items() if cell != "" or name in _TEXT_COLUMNS}


def lacks_columns(folder: Path) -> bool:
    """Whether its history was written before one of today's columns was added."""
    first, *_ = read_csv(folder / HISTORY_FILE)
    return not first.keys() >= set(_COLUMNS)


def is_repeated(saved: HistoryRow, replayed: HistoryRow) -> bool:
    """Whether a generation has gone as it did before, in all the cells that were filled in."""
    recounted = upgrades.recounted_columns(saved)
    return all(
        cell is None or name in recounted or cell == getattr(replayed, name)
        for name, cell in vars(saved).items()
    )
