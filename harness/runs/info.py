"""run.json: a run's settings, and how it went. It is written first, and marks a folder as ours."""

from pathlib import Path
from typing import Any

from harness.errors import InputError, as_damage
from harness.runs.formats import RUN
from harness.schema import Settings, validate


class RunInfo(Settings):
    """What run.json holds."""

    name: str
    generations: int  # the budget
    settings: dict[str, Any]  # all the others, which must not change when the run goes on
    versions: dict[str, str]
    is_solved_by_mean: bool = False  # or else by passing every one of some scenarios
    ended: str | None = None
    cpu_seconds: float = 0.0


def read_run(folder: Path) -> RunInfo:
    """Reads a folder's run.json. Any fault in it is a `DamagedError`."""
    with as_damage():
        if not RUN.is_in(folder):
            raise InputError(f"{folder} is not a run folder: it has no {RUN.name}")
        return validate(RunInfo, RUN.read(folder), folder / RUN.name)
