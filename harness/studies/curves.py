"""Learning curves across an arm's seeds."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from harness.core.results import Record
from harness.core.tape import Floats
from harness.runs.history import read_history
from harness.studies import statistics
from harness.studies.measures import GENERATIONS, Measure
from harness.studies.study import ArmResult

MAX_POINTS = 500
COLUMNS = ("best_fitness", "mean_fitness", "best_score", "mean_score", "validation_score")
SOLVED = "solved"


class Band(NamedTuple):
    low: Floats
    middle: Floats
    high: Floats


class Curves(NamedTuple):
    """For `COLUMNS`, the 10th, 50th and 90th percentiles of the seeds. For `SOLVED`, a percentage.

    A best is the run's best so far, as in the tables. Failed runs are the lowest, so a percentile
    that falls among them is NaN.
    """

    name: str
    times: Floats
    bands: Mapping[str, Band]
    runs: int
    failed: int


def curves(results: Sequence[ArmResult], clock: Measure) -> list[Curves]:
    """Each arm's curves, against `clock`: generations, networks played or steps."""
    lengths = [_length(result, clock) for result in results]
    found = []
    for result, length in zip(results, lengths, strict=True):
        # Unless its budget cut a run short, an arm has nothing more to show, and stays level.
        end = max(lengths) if clock.budget(result) == math.inf else length
        times = np.unique(np.linspace(1, end, MAX_POINTS).round())
        bands = _percentiles(result, clock, times) | {SOLVED: _solved(result, clock, times)}
        failed = len(result.runs) - len(result.done)
        found.append(Curves(result.arm.name, times, bands, len(result.runs), failed))
    return found


def _length(result: ArmResult, clock: Measure) -> int:
    total = "generations" if clock is GENERATIONS else clock.column
    return max(getattr(run, total) or 1 for run in result.runs)


def _percentiles(result: ArmResult, clock: Measure, times: Floats) -> dict[str, Band]:
    values = np.full((len(COLUMNS), len(result.runs), len(times)), -np.inf, np.float32)
    for index, (_, folder) in enumerate(result.done):
        values[:, index] = _sampled(read_history(folder), clock, times)
    with np.errstate(invalid="ignore"):
        percentiles = np.percentile(values, [10, 50, 90], axis=1)
    percentiles[~np.isfinite(percentiles)] = np.nan
    return {name: Band(*percentiles[:, index]) for index, name in enumerate(COLUMNS)}


def _sampled(history: Sequence[Record], clock: Measure, times: Floats) -> Floats:
    """Each column at each time. A run that has ended keeps its last values."""
    ticks = np.array([getattr(record, clock.column) for record in history], float)
    columns = []
    for name in COLUMNS:
        column = np.array([getattr(record, name) for record in history], float)  # None is NaN
        columns.append(np.maximum.accumulate(column) if name.startswith("best") else column)
    rows = np.searchsorted(ticks, times, "right") - 1
    return np.where(rows < 0, np.nan, np.array(columns)[:, rows])


def _solved(result: ArmResult, clock: Measure, times: Floats) -> Band:
    waits = sorted(value or math.inf for value in clock.values(result))
    counts = np.searchsorted(waits, times, "right")
    shares = [statistics.share(int(count), len(waits)) for count in counts]
    return Band(*(100 * np.array([(each.low, each.value, each.high) for each in shares]).T))
