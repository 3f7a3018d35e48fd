"""Learning curves across an arm's seeds."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.core.history import HistoryRow
from harness.core.tape import Floats
from harness.runs.formats import read_history
from harness.studies import statistics
from harness.studies.clocks import Clock
from harness.studies.record import ArmRecord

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


def curves(arms: Sequence[ArmRecord], study: Path, clock: Clock) -> list[Curves]:
    """Each arm's curves, from the histories in the study's folder."""
    lengths = [max(clock.spent(run) or 1 for run in arm.findings) for arm in arms]
    found = []
    for arm, length in zip(arms, lengths, strict=True):
        # Unless its budget cut a run short, an arm has nothing more to show, and stays level.
        end = length if any(run.ran_out for run in arm.findings) else max(lengths)
        times = np.unique(np.linspace(1, end, MAX_POINTS).round())
        bands = _percentiles(arm, study, clock, times) | {SOLVED: _solved(arm, clock, times)}
        failed = sum(bool(run.error) for run in arm.findings)
        found.append(Curves(arm.name, times, bands, len(arm.findings), failed))
    return found


def _percentiles(arm: ArmRecord, study: Path, clock: Clock, times: Floats) -> dict[str, Band]:
    values = np.full((len(COLUMNS), len(arm.findings), len(times)), -np.inf, np.float32)
    for index, run in enumerate(arm.findings):
        if not run.error:
            values[:, index] = _sampled(read_history(arm.run_folder(study, run.seed)), clock, times)
    with np.errstate(invalid="ignore"):
        percentiles = np.percentile(values, [10, 50, 90], axis=1)
    percentiles[~np.isfinite(percentiles)] = np.nan
    return {name: Band(*percentiles[:, index]) for index, name in enumerate(COLUMNS)}


def _sampled(history: Sequence[HistoryRow], clock: Clock, times: Floats) -> Floats:
    """Each column at each time. A run that has ended keeps its last values."""
    ticks = np.array([getattr(record, clock.column) for record in history], float)
    columns = []
    for name in COLUMNS:
        column = np.array([getattr(record, name) for record in history], float)  # None is NaN
        columns.append(np.maximum.accumulate(column) if name.startswith("best") else column)
    rows = np.searchsorted(ticks, times, "right") - 1
    return np.where(rows < 0, np.nan, np.array(columns)[:, rows])


def _solved(arm: ArmRecord, clock: Clock, times: Floats) -> Band:
    waits = sorted(clock.time_to_solve(run) or math.inf for run in arm.findings)
    counts = np.searchsorted(waits, times, "right")
    shares = [statistics.share(int(count), len(waits)) for count in counts]
    return Band(*(100 * np.array([(share.low, share.value, share.high) for share in shares]).T))
