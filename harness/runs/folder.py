"""Starts, saves and reopens a run folder."""

import platform
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from harness.config import champion
from harness.config.experiment import Experiment, differences
from harness.config.start import CHECKPOINT_FILE, CHECKPOINT_FORMAT, RUN_FILE
from harness.core.results import Generation, Record
from harness.core.trainer import Trainer
from harness.errors import BusyError, DamagedError, InputError, as_damage, require_unchanged
from harness.files.reading import read_versioned
from harness.files.shell import quoted
from harness.files.writing import write_file, write_json
from harness.runs import history
from harness.runs.checkpoint import Checkpoint, read_checkpoint
from harness.runs.flocks import FlockLog, has_flocks
from harness.runs.history import read_history, write_history
from harness.runs.memory import memory_text, read_memory
from harness.schema import Settings, validate
from harness.usercode.code import UserCode

FORMAT = 2
CHECKPOINT_SECONDS = 1.0
CHECKPOINT_SHARE = 0.04  # slow saves are spaced out so as to take no more of the run than this


class RunInfo(Settings):
    """run.json. It is written first, so it also marks a folder as ours."""

    name: str
    generations: int
    settings: dict[str, Any]
    versions: dict[str, str]
    ended: str | None = None
    cpu_seconds: float = 0.0
    files_read: dict[str, str] | None = None  # by the user's code; format 1 does not say


def read_run(folder: Path) -> RunInfo:
    path = folder / RUN_FILE
    with as_damage():
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}")
        return validate(RunInfo, read_versioned(path, FORMAT)[1], path)


@cache
def library_versions() -> dict[str, str]:
    names = ("flappy-neat", "neat-python", "numba", "numpy")
    return {"python": platform.python_version(), **{name: version(name) for name in names}}


class RunWriter:
    """Restores a trainer from a folder, then observes it and saves. The caller holds the lock.

    Where the checkpoint is missing or cannot hold everything, the run starts again instead. It
    must then repeat the saved history, and nothing is written until it has.
    """

    def __init__(
        self, folder: Path, experiment: Experiment, trainer: Trainer, code: UserCode, recount: bool
    ) -> None:
        self.folder, self.experiment, self.trainer, self.code = folder, experiment, trainer, code
        self.to_repeat: list[Record] = []
        self.hidden_state = False
        self.clean_state = code.state()
        self.info = RunInfo(
            name=experiment.name,
            generations=experiment.plan.generations,
            settings=experiment.identity(),
            versions=library_versions(),
        )
        self.is_new = not (folder / RUN_FILE).is_file()
        if not self.is_new:
            self._reopen(read_run(folder), recount)
        self.flocks = FlockLog(folder, len(trainer.history))
        self.due, self.cpu = 0.0, time.process_time()
        if not self.to_repeat:
            self._write_settings()

    @property
    def is_repeating(self) -> bool:
        return bool(self.to_repeat)

    def __call__(self, generation: Generation, planned: int) -> None:
        record = generation.record
        if self.to_repeat:
            if record[:-1] != self.to_repeat[record.generation - 1][:-1]:
                raise self._diverged()
            if record.generation == len(self.to_repeat):
                self.to_repeat = []
                self._write_settings()
        self.flocks.add(generation)
        if not self.to_repeat and (began := time.monotonic()) >= self.due:
            with suppress(BusyError):  # the next save may get through
                self.save()
            now = time.monotonic()
            self.due = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)

    def save(self, ended: str | None = None) -> None:
        if self.to_repeat:
            raise self._diverged()
        if self.info.files_read != self.code.reads.digests:  # before any result that they shaped
            self._write_info()
        write_history(self.folder, self.trainer.history)
        self.flocks.save()
        champion_of(self.experiment, self.trainer).save(self.folder / champion.FILE_NAME)
        self.hidden_state = self.hidden_state or self.code.state() != self.clean_state
        checkpoint = {
            "format": CHECKPOINT_FORMAT,
            "generations": len(self.trainer.history),
            "hidden_state": self.hidden_state,
            "trainer": self.trainer.state(),
            "memory": None if self.hidden_state else memory_text(self.trainer.task.memory),
        }
        write_file(self.folder / CHECKPOINT_FILE, to_json(checkpoint))
        self.code.reads.copy_into(self.folder)
        spent, self.cpu = time.process_time() - self.cpu, time.process_time()
        self._write_info(ended=ended, cpu_seconds=self.info.cpu_seconds + spent)

    def discard(self) -> None:
        """Frees the folder of a new run that failed before it had any result."""
        if self.is_new and not self.trainer.history:
            for name in (*reversed(self.experiment.files()), RUN_FILE):
                (self.folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    for package in Path(name).parents[:-1]:
                        (self.folder / package).rmdir()

    def _reopen(self, before: RunInfo, recount: bool) -> None:
        remedy = f"start a new run from its population with --from {quoted(self.folder)}"
        require_unchanged(self.folder, differences(before.settings, self.info.settings), remedy)
        self.code.reads.require_same(before.files_read, self.folder)
        path = self.folder / CHECKPOINT_FILE
        if path.exists() or (self.folder / history.FILE_NAME).exists():
            self.to_repeat = read_history(self.folder)
        checkpoint = read_checkpoint(path, self.to_repeat) if path.exists() else None
        if checkpoint:  # the other files are written before it, so they may be ahead
            del self.to_repeat[checkpoint.generations :]
        done = len(self.to_repeat)
        if done > self.info.generations:
            raise DamagedError(
                f"{self.folder} already has {done} generations; --generations can only extend it"
            )
        self.info = self.info.model_copy(update={"name": before.name, "versions": before.versions})
        if not checkpoint or self._must_repeat(checkpoint, recount):
            return
        try:
            self.trainer.restore(self.to_repeat, checkpoint.trainer)
            if checkpoint.memory:
                self.trainer.task.memory = read_memory(checkpoint.memory)
        except (LookupError, TypeError, ValueError) as error:
            raise DamagedError(f"{path} is damaged: {error!r}") from None
        self.to_repeat = []
        self.hidden_state = self._lacks_state(checkpoint)
        self.info = self.info.model_copy(update={"cpu_seconds": before.cpu_seconds})

    def _must_repeat(self, checkpoint: Checkpoint, recount: bool) -> bool:
        if self.experiment.plan.dqn:  # it would not repeat exactly
            return False
        if recount and self.to_repeat[-1].played is None:
            return True
        if self._lacks_state(checkpoint) and checkpoint.generations < self.info.generations:
            return True
        return not has_flocks(self.folder)

    def _lacks_state(self, checkpoint: Checkpoint) -> bool:
        """Whether the user's code remembered anything that is not in it."""
        if checkpoint.hidden_state is None:
            return bool(self.experiment.code.sources)
        return checkpoint.hidden_state or checkpoint.memory is None

    def _diverged(self) -> DamagedError:
        return DamagedError(
            f"{self.folder} cannot go on from a checkpoint, because it has none or its fitness "
            "keeps state, and running it again gives another generation "
            f"{len(self.trainer.history)}. Its code or libraries have changed, or it draws "
            "unseeded random numbers. It is untouched; start a new run"
        )

    def _write_settings(self) -> None:
        self._write_info()
        for name, content in self.experiment.files().items():
            write_file(self.folder / name, content)

    def _write_info(self, **changes: object) -> None:
        changes["files_read"] = dict(self.code.reads.digests)
        self.info = self.info.model_copy(update=changes)
        write_json(self.folder / RUN_FILE, {"format": FORMAT, **self.info.model_dump()})


def champion_of(experiment: Experiment, trainer: Trainer) -> champion.Champion:
    assert trainer.champion
    policy, generation, fitness, _ = trainer.champion
    origin: dict[str, object] = {"experiment": experiment.name, "seed": experiment.plan.seed}
    origin |= {"from": experiment.start.origin} if experiment.start else {}
    origin |= {"generation": generation, "fitness": fitness}
    return champion.Champion(experiment.game, policy, origin)
