"""tuning.json: the trials so far, from which a search goes on."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from harness.runs.formats import TUNING
from harness.schema import Settings, validate


class Trial(Settings):
    """One choice of settings, and how it did over the seeds."""

    point: dict[str, int | float]  # a value in each range, or the index of a choice
    ahead: float | None = None  # how often a run of it beats a run of the original
    results: list[float | None] = Field(default_factory=list)  # by seed; None is the worst
    best_fitness: float | None = None  # the mean of its runs, by which it is checked
    error: str | None = None  # its settings were refused, or a run failed


class TuningRecord(Settings):
    """What tuning.json holds."""

    model_config = ConfigDict(frozen=False)

    settings: dict[str, Any]
    original: Trial | None = None  # the same seeds, with no setting changed
    limit: int | None = None  # the most networks that a run of the original played
    trials: list[Trial]
    result: str | None = None  # the folder of the study that tests what tuned.ini now holds

    def save(self, folder: Path) -> None:
        TUNING.write(folder, self.model_dump())


def read_tuning(folder: Path) -> TuningRecord:
    return validate(TuningRecord, TUNING.read(folder), folder / TUNING.name)
