"""Starts, saves and reopens a run folder."""

import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from harness import champion
from harness.errors import InputError
from harness.experiments.experiment import Experiment, differences
from harness.files.reading import read_versioned
from harness.files.schema import Settings, validate
from harness.files.writing import is_unused, write_file, write_json
from harness.learners.base import Generation, Learner, Record
from harness.runs.flocks import FlockLog
from harness.runs.history import first_solved, read_history, write_history

FORMAT = CHECKPOINT_FORMAT = 1
RUN_FILE, CHECKPOINT_FILE = "run.json", "checkpoint.json"


class RunInfo(Settings):
    """run.json. It is written first, so it also marks a folder as ours."""

    name: str
    generations: int
    settings: dict[str, Any]
    versions: dict[str, str]
    ended: str | None = None
    cpu_seconds: float = 0.0


@dataclass(frozen=True)
class RunResult:
    run_dir: Path
    seed: int
    champion: Path
    best_fitness: float
    solved_generation: int | None
    generations: int
    ended: str

    def as_data(self) -> dict[str, Any]:
        return asdict(self) | {"run_dir": str(self.run_dir), "champion": str(self.champion)}


def read_run(folder: Path) -> RunInfo:
    if not (folder / RUN_FILE).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}")
    return validate(RunInfo, read_versioned(folder / RUN_FILE, FORMAT), folder / RUN_FILE)


def require_free(folder: Path, resume: bool) -> None:
    is_run = (folder / RUN_FILE).is_file()
    if not is_unused(folder) and not (is_run and resume):
        remedy = "add --resume to go on with it, or " if is_run else ""
        raise InputError(f"{folder} exists and is never overwritten; {remedy}choose another --out")


@cache
def library_versions() -> dict[str, str]:
    names = ("flappy-neat", "neat-python", "numba", "numpy")
    return {"python": platform.python_version(), **{name: version(name) for name in names}}


class RunWriter:
    """The caller owns the folder's lock."""

    def __init__(self, folder: Path, experiment: Experiment) -> None:
        self.folder, self.experiment = folder, experiment
        self.records: list[Record] = []
        self.saved_state: dict[str, Any] | None = None
        self.info = RunInfo(
            name=experiment.name,
            generations=experiment.plan.generations,
            settings=experiment.identity(),
            versions=library_versions(),
        )
        if (folder / RUN_FILE).is_file():
            self._reopen(read_run(folder))
        self.flocks = FlockLog(folder, len(self.records))
        self._write_info()
        for name, content in experiment.files().items():
            write_file(folder / name, content)

    def _reopen(self, before: RunInfo) -> None:
        if changes := differences(before.settings, self.info.settings):
            raise InputError(
                f"{self.folder} was started with other settings: {changes}. "
                "Use the same ones, or choose another --out"
            )
        self.info = before.model_copy(update={"generations": self.info.generations, "ended": None})
        path = self.folder / CHECKPOINT_FILE
        if not path.exists():
            return
        checkpoint = read_versioned(path, CHECKPOINT_FORMAT)
        done, self.saved_state = checkpoint.get("generations"), checkpoint.get("learner")
        # The other files are written before the checkpoint, so they may be ahead of it.
        records = read_history(self.folder)
        if not isinstance(done, int) or not 0 < done <= len(records) or not self.saved_state:
            raise InputError(f"{path} is damaged, or does not belong with its history.csv")
        if done > self.info.generations:
            raise InputError(
                f"{self.folder} already has {done} generations; --generations can only extend it"
            )
        self.records = records[:done]

    def restore(self, learner: Learner) -> None:
        try:
            if self.saved_state:
                learner.restore(self.saved_state)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{self.folder / CHECKPOINT_FILE} is damaged: {error!r}") from None

    def add(self, generation: Generation) -> None:
        self.records.append(generation.record)
        self.flocks.add(generation)

    def save(self, learner: Learner, cpu_seconds: float, ended: str | None = None) -> None:
        assert learner.champion
        write_history(self.folder, self.records)
        self.flocks.save()
        learner.champion.save(self.folder / champion.FILE_NAME)
        checkpoint = {"generations": len(self.records), "learner": learner.state()}
        write_file(
            self.folder / CHECKPOINT_FILE, to_json({"format": CHECKPOINT_FORMAT, **checkpoint})
        )
        self._write_info({"ended": ended, "cpu_seconds": self.info.cpu_seconds + cpu_seconds})

    def discard(self) -> None:
        """Frees the folder of a run that failed before it had any result."""
        for name in (*reversed(self.experiment.files()), RUN_FILE):
            (self.folder / name).unlink(missing_ok=True)

    def result(self) -> RunResult:
        solved = first_solved(self.records)
        return RunResult(
            run_dir=self.folder,
            seed=self.experiment.plan.seed or 0,
            champion=self.folder / champion.FILE_NAME,
            best_fitness=max(record.best_fitness for record in self.records),
            solved_generation=solved.generation if solved else None,
            generations=len(self.records),
            ended=str(self.info.ended),
        )

    def _write_info(self, changes: Mapping[str, Any] | None = None) -> None:
        self.info = self.info.model_copy(update=changes)
        write_json(self.folder / RUN_FILE, {"format": FORMAT, **self.info.model_dump()})
