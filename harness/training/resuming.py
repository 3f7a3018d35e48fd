"""Goes on with a run: from its checkpoint where that is enough, and otherwise by replaying it.

To replay a run is to train it again from generation 1. It must then repeat the saved history, and
nothing is written until it has. `must_replay` says when that happens.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.config.experiment import Experiment
from harness.core.history import HistoryRow
from harness.core.results import Stop
from harness.core.trainer import Trainer
from harness.errors import DamagedError
from harness.runs.flocks import has_flocks
from harness.runs.formats import (
    CHECKPOINT,
    HISTORY_FILE,
    Checkpoint,
    lacks_columns,
    read_checkpoint,
    read_history,
)
from harness.runs.memory import read_memory
from harness.runs.pedigree import Pedigree
from harness.training.checking import REPLAY_SECONDS, require_repeats


class Resumed(NamedTuple):
    """Where a run takes up again."""

    to_replay: Sequence[HistoryRow] = ()  # the history that it must first repeat, if any
    hidden_state: bool = False  # whether the user's code had remembered more than was restored
    pedigree: Pedigree | None = None


def resume(folder: Path, experiment: Experiment, trainer: Trainer) -> Resumed:
    """Restores a new trainer from the folder, or leaves it new and says what it must repeat.

    Raises:
        DamagedError: A file is damaged, or the run is already longer than the experiment's budget.
        ChangedError: It has code that is not ours, and no longer plays as it did.
    """
    checkpoint = read_checkpoint(folder)
    history = _saved_history(folder, checkpoint)
    if len(history) > experiment.plan.generations:
        raise DamagedError(
            f"{folder} already has {len(history)} generations; --generations can only extend it"
        )
    if not checkpoint or must_replay(checkpoint, folder, experiment):
        return Resumed(to_replay=history)
    try:
        trainer.restore(history, checkpoint.trainer, experiment.optimiser.read_policy)
        pedigree = Pedigree.restored(checkpoint.pedigree)
        if checkpoint.memory:
            trainer.scorer.memory = read_memory(checkpoint.memory)
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedError(f"{folder / CHECKPOINT.name} is damaged: {error!r}") from None
    if experiment.codes and not trainer.ending and len(history) < experiment.plan.generations:
        require_repeats(experiment, folder, REPLAY_SECONDS)
    return Resumed(hidden_state=not checkpoint.is_complete, pedigree=pedigree)


def must_replay(checkpoint: Checkpoint, folder: Path, experiment: Experiment) -> bool:
    """Whether a run must be replayed although it has a checkpoint. Without one, it always is."""
    if not experiment.optimiser.repeats_exactly:
        return False  # a replay would give another history
    if checkpoint.is_outdated or lacks_columns(folder):
        return True  # to fill in what its history lacks
    if not has_flocks(folder):
        return True  # to write that file again
    stop, _ = checkpoint.trainer.get("ending") or (None, None)
    if stop == Stop.THRESHOLD and experiment.ini["no_fitness_termination"]:
        return True  # to breed the generation that the threshold had kept it from
    if checkpoint.is_complete or stop:
        return False
    # To rebuild what the code remembered, if it may be called again.
    return checkpoint.generations < experiment.plan.generations


def _saved_history(folder: Path, checkpoint: Checkpoint | None) -> list[HistoryRow]:
    if not checkpoint:
        return read_history(folder) if (folder / HISTORY_FILE).exists() else []
    history = read_history(folder)
    if checkpoint.generations not in range(1, len(history) + 1):
        path = folder / CHECKPOINT.name
        raise DamagedError(f"{path} is damaged, or does not belong with its {HISTORY_FILE}")
    return history[: checkpoint.generations]  # it is written before the checkpoint, so may be ahead
