"""One run from start to finish, with or without a folder."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from harness.config.experiment import Experiment
from harness.core.game import Outcomes
from harness.core.holdout import Holdout
from harness.core.results import Best, Record, Stop, first_solved
from harness.core.rollouts import Players
from harness.core.threads import one_thread
from harness.core.trainer import Observer
from harness.errors import InputError, RunError
from harness.files.writing import owning
from harness.runs import locations
from harness.runs.champion import CHAMPION_FILE, Champion
from harness.runs.formats import RUN
from harness.training.building import build_settled, build_trainer
from harness.training.checking import Witness
from harness.training.functions import LoadedFunctions
from harness.training.saving import RunWriter, champion_of


@dataclass(frozen=True)
class RunResult:
    """A run that has stopped. `history` has a record a generation, and `best` is the champion."""

    experiment: Experiment = field(repr=False)
    run_dir: Path | None
    history: Sequence[Record] = field(repr=False)
    best: Champion = field(repr=False)
    champion_rule: str
    ended: str  # why it stopped, for people
    stop: Stop  # the same, for code

    @property
    def champion(self) -> Path | Champion:
        """Its file, or the object itself if the run has no folder."""
        return self.run_dir / CHAMPION_FILE if self.run_dir else self.best

    @property
    def seed(self) -> int:
        return self.experiment.seed

    @property
    def generations(self) -> int:
        return len(self.history)

    @property
    def best_fitness(self) -> float:
        return max(record.best_fitness for record in self.history)

    @property
    def solved_generation(self) -> int | None:
        """The first in which a network solved the task, if any did."""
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
    def test_outcomes(self) -> Outcomes:
        """The champion's, on its game's standard test."""
        return Holdout(self.best.game).outcomes(self.best.policy)

    @property
    def unseen_score(self) -> float:
        """Its mean score there."""
        return self.best.game.summarise(self.test_outcomes)["mean_score"]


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
    full: bool = True,
    players: Players | None = None,
) -> RunResult:
    """Trains one experiment to its end, saving to `folder` if there is one.

    Args:
        experiment: It must have its seed, and be `prepared`.
        resume: Go on with any run that is in the folder. Without this, such a folder is refused.
        observers: Each is called after every generation.
        reporters: Those of neat-python.
        latest: Note the folder as the one that a bare `--resume` means.
        full: Use the whole budget, even after the champion and the best fitness are final.
        players: Shares the playing among processes.
    """
    functions = LoadedFunctions(experiment)
    functions.has_remembered()  # notes its state before any call
    trainer = build_trainer(experiment, functions, reporters, players)
    witness = Witness(trainer, functions)
    first = [witness] if experiment.codes else []
    settled: Callable[[Best], bool] | None = None if full else build_settled(experiment, trainer)
    plan = experiment.plan
    with one_thread():  # again, for the libraries that the user's code has loaded
        if not folder:
            ending = trainer.run(plan.generations, [*first, *observers], plan.networks, settled)
            witness.check()
        else:
            opening = partial(RunWriter, folder, experiment, trainer, functions, witness.check)
            with _writer(folder, resume, opening) as writer:
                if latest:
                    locations.remember(locations.LATEST_RUN, folder)
                if settled and writer.is_replaying:
                    settled = partial(_once_replayed, writer, settled)
                observers = [*first, writer, *observers]
                ending = trainer.run(plan.generations, observers, plan.networks, settled)
                writer.save(ending)
    rule = trainer.selection.description.format(experiment.game.scenario_noun)
    if first_solved(trainer.history) and (experiment.goal or experiment.mean_goal):
        rule += ", among those that solve"  # which the fittest need not
    return RunResult(
        experiment=experiment,
        run_dir=folder,
        history=trainer.history,
        best=champion_of(experiment, trainer),
        champion_rule=rule,
        ended=ending.text,
        stop=ending.stop,
    )


def _once_replayed(writer: RunWriter, is_settled: Callable[[Best], bool], champion: Best) -> bool:
    """A replay must reach the end of the saved history."""
    return not writer.is_replaying and is_settled(champion)


@contextmanager
def _writer(folder: Path, resume: bool, opening: Callable[[], RunWriter]) -> Iterator[RunWriter]:
    """Holds the folder's lock meanwhile."""
    with owning(folder, RUN.name):
        if RUN.is_in(folder) and not resume:
            remedy = "add --resume to go on with it, or choose another --out"
            raise InputError(f"{folder} exists and is never overwritten; {remedy}")
        writer = opening()
        try:
            yield writer
        except (InputError, RunError):
            writer.discard()
            raise
