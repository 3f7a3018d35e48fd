"""Estimates with 95% intervals. Pure functions over scipy; nothing here is random."""

import math
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float = -math.inf  # one observation gives no bounds
    high: float = math.inf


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


def bounded_mean(values: Sequence[float], least: float, most: float) -> Estimate | None:
    """The mean of values that cannot leave a range, with an interval that cannot either.

    Each end is a quantile of the Bayesian bootstrap of the values and one more, as extreme as
    could be (Gaffke's bound), by the beta distribution with the same mean and variance.
    """
    if not values:
        return None
    span, tail = most - least, (1 - CONFIDENCE) / 2
    scaled = (np.array(values) - least) / span
    low, high = _lower_end(scaled, tail), 1 - _lower_end(1 - scaled, tail)
    return Estimate(fmean(values), least + span * low, least + span * high)


def _lower_end(values: NDArray[np.float64], tail: float) -> float:
    sample = np.append(values, 0)
    centre, variance = sample.mean(), sample.var() / (len(sample) + 1)
    if not variance:
        return 0.0
    size = centre * (1 - centre) / variance - 1
    return float(stats.beta.ppf(tail, centre * size, (1 - centre) * size))


def mean(values: Sequence[float]) -> Estimate | None:
    """With Student's interval, for values whose range is not known."""
    if not values:
        return None
    centre = fmean(values)
    if len(values) == 1:
        return Estimate(centre)
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1)) * error
    return Estimate(centre, centre - margin, centre + margin)


def paired_difference(
    arm: Sequence[float | None], baseline: Sequence[float | None], span: float | None = None
) -> Estimate | None:
    """Over the seeds for which both have a value. No two values are more than `span` apart."""
    pairs = zip(arm, baseline, strict=True)
    differences = [a - b for a, b in pairs if a is not None and b is not None]
    return mean(differences) if span is None else bounded_mean(differences, -span, span)


class Waits(NamedTuple):
    """How long each of an arm's runs took to solve. An unsolved run's time is infinite."""

    times: Sequence[float]
    budget: float  # how long the unsolved runs were given

    @property
    def median(self) -> float | None:
        middle = median(self.times)
        return None if middle == math.inf else middle


def cut_off(arm: Waits, baseline: Waits) -> float:
    """The time up to which both arms were watched: the smaller budget that a run used up."""
    used_up = [each.budget for each in (arm, baseline) if math.inf in each.times]
    return min(used_up) if used_up else max(*arm.times, *baseline.times)


def paired_wait_difference(arm: Waits, baseline: Waits) -> Estimate | None:
    """The difference in restricted means. None if no run solved before the cut-off."""
    limit = cut_off(arm, baseline)
    if min(*arm.times, *baseline.times) > limit:
        return None
    ours, theirs = ([min(time, limit) for time in each.times] for each in (arm, baseline))
    return paired_difference(ours, theirs, limit)
