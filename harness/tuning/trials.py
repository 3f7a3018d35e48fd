"""tuning.json: the trials so far, from which a search goes on."""

from pathlib import Path
from typing import Any

from harness.runs.formats import TUNING
from harness.schema import Settings, validate


class Trial(Settings):
    """One choice of settings, and how it did over the seeds."""

    point: dict[str, int | float]  # a value in each range, or the index of a choice
    value: float
    solved: int = 0
    best_fitness: float | None = None  # the mean of its runs, by which it is checked
    error: str | None = None  # its settings were refused, or a run failed


class TuningRecord(Settings):
    """What tuning.json holds."""

    settings: dict[str, Any]
    trials: list[Trial]
    is_outdated: bool = False  # so that its trials are run again before it goes on
    result: str | None = None  # the folder of the study that tests what tuned.ini now holds

    def save(self, folder: Path) -> None:
        TUNING.write(folder, self.model_dump())


def read_tuning(folder: Path) -> TuningRecord:
    return validate(TuningRecord, TUNING.read(folder), folder / TUNING.name)
