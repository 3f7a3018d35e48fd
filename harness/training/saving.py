"""Saves a run in its folder as it trains. That only observes, and plays no part in the result."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from harness.config.experiment import Experiment
from harness.config.functions import LoadedFunctions
from harness.config.recording import differences, experiment_files, identity
from harness.core.history import Generation, HistoryRow
from harness.core.results import Ending
from harness.core.trainer import Trainer
from harness.errors import BusyError, DamagedError, InputError, require_unchanged
from harness.files.shell import quoted
from harness.files.writing import write_file
from harness.machine import cpu_seconds
from harness.runs.champion import CHAMPION_FILE, Champion
from harness.runs.derived import remove_derived
from harness.runs.flocks import FlockLog
from harness.runs.formats import RUN, Checkpoint, RunInfo, is_repeated, read_run, write_history
from harness.runs.memory import memory_text
from harness.runs.pedigree import Pedigree
from harness.training.building import library_versions
from harness.training.checking import Witness, not_repeated
from harness.training.resuming import Resumed, resume

CHECKPOINT_SECONDS = 1.0
CHECKPOINT_SHARE = 0.04  # slow saves are spaced out so as to take no more of the run than this


class RunWriter:
    """Starts or reopens a run's folder, and is then the observer that saves to it.

    The caller holds the folder's lock. If there is a run in it, `trainer` is resumed from that.
    """

    def __init__(
        self,
        folder: Path,
        experiment: Experiment,
        trainer: Trainer,
        functions: LoadedFunctions,
        witness: Witness | None,
    ) -> None:
        self.folder = folder
        self.experiment = experiment
        self.trainer = trainer
        self.functions = functions
        self.witness = witness
        self.info = RunInfo(
            name=experiment.name,
            generations=experiment.plan.generations,
            settings=identity(experiment),
            versions=library_versions(experiment),
            solving=experiment.solving,
        )
        self.is_new = not RUN.is_in(folder)
        self.has_old_views = not self.is_new  # a page and figures, which a save would outdate
        resumed = Resumed() if self.is_new else self._reopen()
        self.to_replay = resumed.to_replay
        self.hidden_state = resumed.hidden_state
        self.flocks = FlockLog(folder, len(trainer.history))
        self.pedigree = resumed.pedigree or Pedigree()
        self.due = time.monotonic() + CHECKPOINT_SECONDS  # when to save next
        self.cpu_at_last_save = cpu_seconds()
        if not self.is_replaying:
            self._write_settings()

    @property
    def is_replaying(self) -> bool:
        """Whether the run has yet to catch up with its saved history."""
        return bool(self.to_replay)

    def __call__(self, generation: Generation, planned: int) -> None:
        if self.is_replaying:
            self._check_replay(generation.record)
        self.flocks.add(generation)
        self.pedigree.add(generation)
        began = time.monotonic()
        if self.is_replaying or began < self.due:
            return
        with suppress(BusyError):  # the next save may get through
            self.save()
        now = time.monotonic()
        self.due = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)

    def save(self, ending: Ending | None = None) -> None:
        """Writes the results and then the checkpoint, so that a crash in between loses nothing."""
        if self.is_replaying:  # it has ended sooner than it did before
            raise self._diverged()
        if self.witness:
            self.witness.check()
        if self.has_old_views:
            remove_derived(self.folder)
            self.has_old_views = False
        write_history(self.folder, self.trainer.history)
        self.flocks.save()
        champion_of(self.experiment, self.trainer).save(self.folder / CHAMPION_FILE)
        self.hidden_state = self.hidden_state or self.functions.has_remembered()
        Checkpoint(
            generations=len(self.trainer.history),
            hidden_state=self.hidden_state,
            trainer=self.trainer.state(),
            memory=self._memory(),
            pedigree=self.pedigree.state(),
        ).save(self.folder)
        cpu = cpu_seconds()
        spent = self.info.cpu_seconds + cpu - self.cpu_at_last_save
        self.cpu_at_last_save = cpu
        self._write_info(ended=ending.text if ending else None, cpu_seconds=spent)

    def _memory(self) -> str | None:
        if self.hidden_state:
            return None
        memory = self.trainer.scorer.memory
        return memory_text(memory) if memory else ""

    def discard(self) -> None:
        """Frees the folder of a new run that failed before it had any result."""
        if not self.is_new or self.trainer.history:
            return
        for name in (*reversed(experiment_files(self.experiment)), RUN.name):
            (self.folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # a package that still has other files
                for package in Path(name).parents[:-1]:
                    (self.folder / package).rmdir()

    def _reopen(self) -> Resumed:
        before = read_run(self.folder)
        remedy = "choose another --out"
        if self.experiment.optimiser.room_for_start(self.experiment.pop_size):
            option = f"--from {quoted(self.folder)}"
            remedy = f"start a new run from its population: keep your changes, and add {option}"
        require_unchanged(self.folder, differences(before.settings, self.info.settings), remedy)
        resumed = resume(self.folder, self.experiment, self.trainer)
        versions = _all_versions(before.versions, self.info.versions)
        kept: dict[str, object] = {"name": before.name, "versions": versions}
        if self.trainer.history:  # a replay spends that time again
            kept["cpu_seconds"] = before.cpu_seconds
        self.info = self.info.model_copy(update=kept)
        return resumed

    def _check_replay(self, record: HistoryRow) -> None:
        if not is_repeated(self.to_replay[record.generation - 1], record):
            raise self._diverged()
        if record.generation == len(self.to_replay):
            self.to_replay = ()
            self._write_settings()

    def _diverged(self) -> InputError:
        generation = f"generation {len(self.trainer.history)}"
        if self.experiment.codes:
            return not_repeated(self.experiment, self.folder, generation)
        return DamagedError(
            f"{self.folder} has no checkpoint that is whole, and running it again gives another "
            f"{generation}. Its libraries may have changed. It is untouched; start a new run"
        )

    def _write_settings(self) -> None:
        self._write_info()
        for name, content in experiment_files(self.experiment).items():
            write_file(self.folder / name, content)

    def _write_info(self, **changes: object) -> None:
        self.info = self.info.model_copy(update=changes)
        RUN.write(self.folder, self.info.model_dump())


def _all_versions(before: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """A run that goes on under other versions lists each of them."""
    versions = dict(before)
    for name, version in now.items():
        used = versions[name].split(", ") if name in versions else []
        versions[name] = ", ".join(dict.fromkeys([*used, version]))
    return versions


def champion_of(experiment: Experiment, trainer: Trainer) -> Champion:
    """The trainer's best network so far, with a note of where it came from."""
    best = trainer.champion
    assert best
    origin: dict[str, object] = {"experiment": experiment.name, "seed": experiment.plan.seed}
    if experiment.origin:
        origin["from"] = experiment.origin
    origin["generation"] = best.generation
    origin["fitness"] = best.fitness
    return Champion(experiment.game, best.policy, origin)
