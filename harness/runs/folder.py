"""Starts, saves and reopens a run folder."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from harness import champion
from harness.errors import DamagedError, InputError, NewerFormatError
from harness.experiments.experiment import Experiment, differences
from harness.experiments.fitness import UserCode
from harness.files.reading import read_versioned
from harness.files.schema import Settings, validate
from harness.files.writing import is_unused, write_file, write_json
from harness.games.trial import Trial
from harness.learners.base import Generation, Learner, Record
from harness.runs import history
from harness.runs.flocks import FlockLog, has_flocks
from harness.runs.history import first_solved, read_history, write_history

FORMAT, CHECKPOINT_FORMAT = 1, 2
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
    champion_generation: int
    champion_rule: str
    sensors: Sequence[str]
    peak_population: int
    notes: Sequence[str] = field(compare=False)

    @cached_property
    def unseen_score(self) -> float:
        best = champion.Champion.load(self.champion)
        return float(Trial.standard(best.game).summary(best.policy)["mean_score"])

    def as_data(self) -> dict[str, Any]:
        paths = {"run_dir": str(self.run_dir), "champion": str(self.champion)}
        return asdict(self) | paths | {"unseen_score": self.unseen_score}


@contextmanager
def reading() -> Iterator[None]:
    """Marks a fault in one of a run's own files as damage."""
    try:
        yield
    except NewerFormatError:
        raise
    except InputError as error:
        raise DamagedError(str(error)) from None


def read_run(folder: Path) -> RunInfo:
    path = folder / RUN_FILE
    with reading():
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}")
        return validate(RunInfo, read_versioned(path, FORMAT)[1], path)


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
    """The caller owns the folder's lock.

    Where the checkpoint is missing or cannot hold everything, the run starts again instead. It
    must then repeat the saved history, and nothing is written until it has.
    """

    def __init__(self, folder: Path, experiment: Experiment, recount: bool = False) -> None:
        self.folder, self.experiment = folder, experiment
        self.records: list[Record] = []
        self.to_repeat: list[Record] = []
        self.saved_state: dict[str, Any] | None = None
        self.hidden_state = False
        self.info = RunInfo(
            name=experiment.name,
            generations=experiment.plan.generations,
            settings=experiment.identity(),
            versions=library_versions(),
        )
        self.is_new = not (folder / RUN_FILE).is_file()
        if not self.is_new:
            self._reopen(read_run(folder), recount)
        self.flocks = FlockLog(folder, len(self.records))
        if not self.to_repeat:
            self._write_settings()

    def _reopen(self, before: RunInfo, recount: bool) -> None:
        if changes := differences(before.settings, self.info.settings):
            raise InputError(
                f"{self.folder} was started with other settings: {changes}. "
                "Use the same ones, or choose another --out"
            )
        now = self.info.model_dump(include={"generations", "settings"})
        self.info = before.model_copy(update={**now, "ended": None})
        path = self.folder / CHECKPOINT_FILE
        if path.exists() or (self.folder / history.FILE_NAME).exists():
            self.to_repeat = read_history(self.folder)
        if path.exists():
            with reading():
                version, checkpoint = read_versioned(path, CHECKPOINT_FORMAT)
            done, state = checkpoint.get("generations"), checkpoint.get("learner")
            if not isinstance(done, int) or not 0 < done <= len(self.to_repeat) or not state:
                raise DamagedError(f"{path} is damaged, or does not belong with its history.csv")
            # The other files are written before the checkpoint, so they may be ahead of it.
            del self.to_repeat[done:]
            # Format 1 does not say whether the user's code had a state of its own.
            self.hidden_state = checkpoint.get("hidden_state", bool(self.experiment.code))
            uncounted = self.to_repeat[-1].played is None and not self.experiment.plan.dqn
            redo = (recount and uncounted) or (self.hidden_state and done < self.info.generations)
            if not redo and (self.experiment.plan.dqn or has_flocks(self.folder)):
                self.records, self.to_repeat = self.to_repeat, []
                self.saved_state = state if version > 1 else _upgraded(state, self.records)
        if (done := len(self.records or self.to_repeat)) > self.info.generations:
            raise DamagedError(
                f"{self.folder} already has {done} generations; --generations can only extend it"
            )
        if self.to_repeat:
            self.hidden_state, self.info = False, self.info.model_copy(update={"cpu_seconds": 0})

    def restore(self, learner: Learner) -> None:
        try:
            if self.saved_state:
                learner.restore(self.saved_state)
        except (LookupError, TypeError, ValueError) as error:
            raise DamagedError(f"{self.folder / CHECKPOINT_FILE} is damaged: {error!r}") from None

    def add(self, generation: Generation) -> None:
        record = generation.record
        if self.to_repeat:
            if record[:-1] != self.to_repeat[record.generation - 1][:-1]:
                raise self._diverged(record.generation)
            if record.generation == len(self.to_repeat):
                self.to_repeat = []
                self._write_settings()
        self.records.append(record)
        self.flocks.add(generation)

    def save(
        self, learner: Learner, code: UserCode, cpu_seconds: float, ended: str | None = None
    ) -> None:
        assert learner.champion
        self.info = self.info.model_copy(
            update={"cpu_seconds": self.info.cpu_seconds + cpu_seconds}
        )
        if self.to_repeat and ended:
            raise self._diverged(len(self.records))
        if self.to_repeat:
            return
        write_history(self.folder, self.records)
        self.flocks.save()
        learner.champion.save(self.folder / champion.FILE_NAME)
        self.hidden_state = self.hidden_state or code.has_hidden_state()
        checkpoint = {
            "format": CHECKPOINT_FORMAT,
            "generations": len(self.records),
            "hidden_state": self.hidden_state,
            "learner": learner.state(),
        }
        write_file(self.folder / CHECKPOINT_FILE, to_json(checkpoint))
        self._write_info({"ended": ended})

    def discard(self) -> None:
        """Frees the folder of a new run that failed before it had any result."""
        if self.is_new and not self.records:
            for name in (*reversed(self.experiment.files()), RUN_FILE):
                (self.folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    for package in Path(name).parents[:-1]:
                        (self.folder / package).rmdir()

    def result(self, best: champion.Champion) -> RunResult:
        solved, notes = first_solved(self.records), list(self.experiment.notes)
        peak = max(record.population for record in self.records)
        if peak > (size := self.experiment.neat.get("pop_size", 1)):
            notes += [
                f"The population grew to {peak:,}, past its pop_size of {size:,}, because every "
                "species keeps its elites and its minimum size."
            ]
        return RunResult(
            run_dir=self.folder,
            seed=self.experiment.plan.seed or 0,
            champion=self.folder / champion.FILE_NAME,
            best_fitness=max(record.best_fitness for record in self.records),
            solved_generation=solved.generation if solved else None,
            generations=len(self.records),
            ended=str(self.info.ended),
            champion_generation=best.origin["generation"],
            champion_rule=self.experiment.champion_rule,
            sensors=best.game.sensors,
            peak_population=peak,
            notes=notes,
        )

    def _diverged(self, generation: int) -> DamagedError:
        return DamagedError(
            f"{self.folder} cannot go on from a checkpoint, because it has none or its fitness "
            f"keeps state, and running it again gives another generation {generation}. Its code "
            "or libraries have changed, or it draws unseeded random numbers. It is untouched; "
            "start a new run"
        )

    def _write_settings(self) -> None:
        self._write_info()
        for name, content in self.experiment.files().items():
            write_file(self.folder / name, content)

    def _write_info(self, changes: Mapping[str, Any] | None = None) -> None:
        self.info = self.info.model_copy(update=changes)
        write_json(self.folder / RUN_FILE, {"format": FORMAT, **self.info.model_dump()})


def _upgraded(state: dict[str, Any], records: Sequence[Record]) -> dict[str, Any]:
    """Format 1 did not note whether the champion is a solver."""
    with suppress(LookupError, TypeError):  # restoring will say what is damaged
        curriculum = state["curriculum"]
        solves = records[curriculum["champion"][1]["generation"] - 1].solvers > 0
        curriculum["merit"] = [solves, curriculum["merit"]]
    return state
