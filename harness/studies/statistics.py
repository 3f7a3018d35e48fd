"""Estimates with 95% intervals. Pure functions over scipy; nothing here is random."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float = -math.inf  # one observation gives no bounds
    high: float = math.inf


class Wait(NamedTuple):
    """How long a run took to solve, or for how long it is known not to have."""

    time: float
    solved: bool


def share(successes: Sequence[bool]) -> Estimate:
    """With Wilson's interval."""
    test = stats.binomtest(sum(successes), len(successes))
    low, high = test.proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(float(test.statistic), float(low), float(high))


def paired_share_difference(arm: Sequence[bool], baseline: Sequence[bool]) -> Estimate:
    """With Newcombe's interval, which keeps its width when every pair agrees."""
    (p, p_low, p_high), (q, q_low, q_high) = share(arm), share(baseline)
    n, both = len(arm), sum(a and b for a, b in zip(arm, baseline, strict=True))
    association: float = n * both - sum(arm) * sum(baseline)
    if association > 0:
        association = max(association - n / 2, 0)
    spread = n * n * math.sqrt(p * (1 - p) * q * (1 - q))
    correlation = association / spread if spread else 0.0

    def combined(a: float, b: float) -> float:
        return math.sqrt(max(0.0, a * a - 2 * correlation * a * b + b * b))

    return Estimate(
        p - q, p - q - combined(p - p_low, q_high - q), p - q + combined(p_high - p, q - q_low)
    )


def mean(values: Sequence[float]) -> Estimate | None:
    """With Student's interval."""
    if not values:
        return None
    centre = float(np.mean(values))
    if len(values) == 1:
        return Estimate(centre)
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1)) * error
    return Estimate(centre, centre - margin, centre + margin)


def paired_difference(
    arm: Sequence[float | None], baseline: Sequence[float | None]
) -> Estimate | None:
    """Over the seeds for which both arms have a value."""
    pairs = zip(arm, baseline, strict=True)
    return mean([a - b for a, b in pairs if a is not None and b is not None])


def median_wait(waits: Sequence[Wait]) -> float | None:
    """The Kaplan-Meier median, or None if half the runs never solved."""
    data = stats.CensoredData.right_censored(
        [wait.time for wait in waits], [not wait.solved for wait in waits]
    )
    curve = stats.ecdf(data).cdf
    reached = curve.quantiles[curve.probabilities >= 0.5 - 1e-9]
    return float(reached[0]) if len(reached) else None


def paired_wait_difference(arm: Sequence[Wait], baseline: Sequence[Wait]) -> Estimate | None:
    """The difference in restricted means: every wait is cut off at the earliest censoring."""
    horizon = min((wait.time for wait in (*arm, *baseline) if not wait.solved), default=math.inf)
    return paired_difference(
        [min(wait.time, horizon) for wait in arm], [min(wait.time, horizon) for wait in baseline]
    )
