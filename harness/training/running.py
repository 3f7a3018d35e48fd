"""One run from start to finish, with or without a folder."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from harness.config.experiment import Experiment
from harness.config.functions import LoadedFunctions
from harness.core.results import Best, Ending
from harness.core.rollouts import Players
from harness.core.trainer import Observer, Trainer
from harness.errors import InputError, RunError
from harness.files.writing import owning
from harness.machine import one_thread
from harness.runs import locations
from harness.runs.formats import RUN
from harness.training.building import build_trainer
from harness.training.checking import Witness
from harness.training.saving import RunWriter
from harness.training.settling import build_settled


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
) -> tuple[Trainer, Ending]:
    """Trains an experiment, in `folder` if there is one. Returns its trainer, and why it stopped.

    Args:
        experiment: It must have its seed, and be `prepared`.
        resume: Go on with any run that is in the folder. Without this, such a folder is refused.
        observers: Each is called after every generation.
        reporters: Those of neat-python.
        latest: Note the folder as the one that a bare `--resume` means.
        full: Use the whole budget, even after the champion and the best fitness are final.
        players: Shares the playing among processes.
    """
    functions = LoadedFunctions(experiment.functions, experiment.seed)
    functions.has_remembered()  # notes its state before any call
    trainer = build_trainer(experiment, functions, reporters, players)
    witness = Witness(trainer, functions) if experiment.codes else None
    first = [witness] if witness else []
    settled: Callable[[Best], bool] | None = None if full else build_settled(experiment, trainer)
    plan = experiment.plan
    with one_thread():  # again, for the libraries that the user's code has loaded
        if not folder:
            ending = trainer.run(plan.generations, [*first, *observers], plan.networks, settled)
            if witness:
                witness.check()
        else:
            opening = partial(RunWriter, folder, experiment, trainer, functions, witness)
            with _writer(folder, resume, opening) as writer:
                if latest:
                    locations.remember(locations.LATEST_RUN, folder)
                if settled and writer.is_replaying:
                    settled = partial(_once_replayed, writer, settled)
                observers = [*first, writer, *observers]
                ending = trainer.run(plan.generations, observers, plan.networks, settled)
                writer.save(ending)
    return trainer, ending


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
