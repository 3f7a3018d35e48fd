"""One run from start to finish, with or without a folder."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from harness.config.building import build_settled, build_trainer, user_code
from harness.config.champion import FILE_NAME, Champion
from harness.config.experiment import Experiment
from harness.config.start import RUN_FILE
from harness.core.holdout import Holdout
from harness.core.results import Record, first_solved
from harness.core.threads import one_thread
from harness.core.trainer import Observer, Stop
from harness.errors import InputError, RunError
from harness.files.writing import owning
from harness.runs import locations
from harness.runs.folder import RunWriter, champion_of
from harness.usercode.reads import Digests


@dataclass(frozen=True)
class RunResult:
    experiment: Experiment = field(repr=False)
    run_dir: Path | None
    history: Sequence[Record] = field(repr=False)
    best: Champion = field(repr=False)
    champion_rule: str
    ended: str
    stop: Stop  # the same as a value
    files_read: Digests = field(repr=False)  # by the user's code

    @property
    def champion(self) -> Path | Champion:
        """Its file, or the object itself if the run has no folder."""
        return self.run_dir / FILE_NAME if self.run_dir else self.best

    @property
    def seed(self) -> int:
        return self.experiment.plan.seed or 0

    @property
    def generations(self) -> int:
        return len(self.history)

    @property
    def best_fitness(self) -> float:
        return max(record.best_fitness for record in self.history)

    @property
    def solved_generation(self) -> int | None:
        solved = first_solved(self.history)
        return solved.generation if solved else None

    @property
    def champion_generation(self) -> int:
        return int(self.best.origin["generation"])

    @property
    def sensors(self) -> Sequence[str]:
        return self.best.game.labels

    @property
    def peak_population(self) -> int:
        return max(record.population for record in self.history)

    @cached_property
    def unseen_score(self) -> float:
        return Holdout(self.best.game).summary(self.best.policy)["mean_score"]


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Breeding makes many objects and few cycles, so looking for them wastes a tenth of a run."""
    callers = gc.get_threshold()
    gc.set_threshold(callers[0] and max(callers[0], 50_000))
    try:
        yield
    finally:
        gc.set_threshold(*callers)


@_collecting_seldom()
@one_thread()
def run_experiment(
    experiment: Experiment,
    folder: Path | None,
    resume: bool = False,
    observers: Sequence[Observer] = (),
    *,
    reporters: Sequence[object] = (),
    latest: bool = False,
    recount: bool = False,
    full: bool = True,
) -> RunResult:
    """Trains one experiment, which has its seed and is `prepared`, saving to any `folder`.

    `recount` repeats an older run whose history does not count the networks played. Unless the run
    is `full`, it ends as soon as its champion and best fitness can be shown to be final.
    """
    code = user_code(experiment)
    plan = experiment.plan
    trainer = build_trainer(experiment, code, reporters)
    settled = None if full else build_settled(experiment, trainer)
    if not folder:
        with one_thread():  # again, for the libraries that the user's code has loaded
            ending = trainer.run(plan.generations, observers, plan.networks, settled)
    else:
        with one_thread(), owning(folder, RUN_FILE):
            if (folder / RUN_FILE).is_file() and not resume:
                remedy = "add --resume to go on with it, or choose another --out"
                raise InputError(f"{folder} exists and is never overwritten; {remedy}")
            writer = RunWriter(folder, experiment, trainer, code, recount)
            if latest:
                locations.remember(locations.LATEST_RUN, folder)
            try:
                if writer.is_repeating:  # it must reach the end of the saved history
                    settled = None
                ending = trainer.run(plan.generations, [writer, *observers], plan.networks, settled)
            except (InputError, RunError):
                writer.discard()
                raise
            writer.save(ending.text)
    return RunResult(
        experiment=experiment,
        run_dir=folder,
        history=trainer.history,
        best=champion_of(experiment, trainer),
        champion_rule=trainer.selection.description,
        ended=ending.text,
        stop=ending.stop,
        files_read=code.reads.digests,
    )
