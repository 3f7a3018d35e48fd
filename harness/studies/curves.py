"""Learning curves across an arm's seeds."""

from collections.abc import Mapping
from typing import Any, NamedTuple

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


def curves(result: ArmResult, axis: str = "generations") -> Curves:
    """`axis` is "generations" or "networks"."""
    networks = axis == "networks"
    longest = max((run.played if networks else run.generations) or 1 for run in result.runs)
    histories = (read_history(folder) for _, folder in result.done)
    times = np.unique(np.linspace(1, longest, MAX_POINTS).round())
    values = np.empty((len(MEASURES), len(result.done), len(times)), np.float32)
    for seed, history in enumerate(histories):
        clock = [(r.played or r.evaluations) if networks else r.generation for r in history]
        # A run that ended early keeps its last value, or the band would show only the others.
        rows = np.searchsorted(clock, times, "right") - 1
        table = np.array([[getattr(each, name) for each in history] for name in MEASURES])
        values[:, seed] = np.where(rows < 0, np.nan, table[:, rows])
    pairs = zip(MEASURES, values, strict=True) if result.done else ()
    bands: dict[str, Any] = {
        name: np.percentile(each, [10, 50, 90], axis=0) for name, each in pairs
    }
    waits = (run.solved_played if networks else run.solved_generation for run in result.runs)
    solved = sorted(filter(None, waits))
    shares = 100 * np.array([*range(len(solved) + 1), len(solved)]) / len(result.runs)
    return Curves(result.arm.name, times, bands, (np.array([0, *solved, longest]), shares))
