"""Learning curves across an arm's seeds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from harness.core.tape import Floats
from harness.runs.history import read_history
from harness.studies.study import ArmResult

MAX_POINTS = 500
MEASURES = ("best_fitness", "mean_fitness", "best_score", "mean_score")


class Curves(NamedTuple):
    name: str
    times: Floats
    bands: Mapping[str, Floats]  # each measure's 10th, 50th and 90th percentile over the seeds
    solved: tuple[Floats, Floats]  # when runs solved, and the percentage that had by then


def curves(result: ArmResult) -> Curves:
    longest = max((run.generations or 1 for run in result.runs), default=1)
    times = np.unique(np.linspace(1, longest, MAX_POINTS).round())
    values = np.empty((len(MEASURES), len(result.done), len(times)), np.float32)
    for seed, (_, folder) in enumerate(result.done):
        history = read_history(folder)
        # A run that ended early keeps its last value, or the band would show only the others.
        picked = [history[min(int(at), len(history)) - 1] for at in times]
        values[:, seed] = [[getattr(record, name) for record in picked] for name in MEASURES]
    bands = zip(MEASURES, values, strict=True) if result.done else ()
    solved = sorted(run.solved_generation for run in result.runs if run.solved_generation)
    shares = 100 * np.array([*range(len(solved) + 1), len(solved)]) / len(result.runs)
    return Curves(
        result.arm.name,
        times,
        {name: np.percentile(each, [10, 50, 90], axis=0) for name, each in bands},
        (np.array([0, *solved, result.arm.experiment.plan.generations]), shares),
    )
