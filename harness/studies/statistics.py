"""Estimates with 95% intervals. Pure functions over scipy; nothing here is random."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, median, stdev
from typing import Any, NamedTuple, TypeVar

import numpy as np
import scipy  # its `stats`, which is slow to import, loads when first used
from numpy.typing import NDArray

CONFIDENCE = 0.95
Key = TypeVar("Key")


class Estimate(NamedTuple):
    value: float
    low: float = -math.inf  # one observation gives no bounds
    high: float = math.inf


class Contrast(NamedTuple):
    """An estimate of a difference, and the chance of one so large if there were none."""

    value: float
    low: float
    high: float
    p: float
    established: bool = False  # after `holm`


def share(successes: int, trials: int) -> Estimate:
    """With Wilson's interval."""
    test = scipy.stats.binomtest(successes, trials)
    low, high = test.proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(float(test.statistic), float(low), float(high))


def paired_share_difference(arm: Sequence[bool], baseline: Sequence[bool]) -> Contrast:
    """Newcombe's interval, which keeps its width when every pair agrees, and McNemar's test."""
    (p, p_low, p_high), (q, q_low, q_high) = (share(sum(s), len(s)) for s in (arm, baseline))
    n, both = len(arm), sum(a and b for a, b in zip(arm, baseline, strict=True))
    association: float = n * both - sum(arm) * sum(baseline)
    if association > 0:
        association = max(association - n / 2, 0)
    spread = n * n * math.sqrt(p * (1 - p) * q * (1 - q))
    correlation = association / spread if spread else 0.0

    def combined(a: float, b: float) -> float:
        return math.sqrt(max(0.0, a * a - 2 * correlation * a * b + b * b))

    ours, theirs = sum(arm) - both, sum(baseline) - both
    chance = float(scipy.stats.binomtest(ours, ours + theirs).pvalue) if ours + theirs else 1.0
    below, above = combined(p - p_low, q_high - q), combined(p_high - p, q - q_low)
    return Contrast(p - q, p - q - below, p - q + above, chance)


def bounded_mean(values: Sequence[float], least: float, most: float) -> Estimate | None:
    """The mean of values that cannot leave a range, with an interval that cannot either.

    Each end is a quantile of the Bayesian bootstrap of the values and one more, as extreme as
    could be (Gaffke's bound), by the beta distribution with the same mean and variance.
    """
    if not values:
        return None
    span, tail = most - least, (1 - CONFIDENCE) / 2
    scaled = (np.array(values) - least) / span
    low, high = (float(_lower_end(each).ppf(tail)) for each in (scaled, 1 - scaled))
    return Estimate(fmean(values), least + span * low, most - span * high)


def _lower_end(values: NDArray[np.float64]) -> Any:
    """The distribution of which the interval's lower end is a quantile."""
    sample = np.append(values, 0)
    centre, variance = sample.mean(), sample.var() / (len(sample) + 1)
    if not variance:
        return scipy.stats.randint(0, 1)  # always 0
    size = centre * (1 - centre) / variance - 1
    return scipy.stats.beta(centre * size, (1 - centre) * size)


def mean(values: Sequence[float]) -> Estimate | None:
    """With Student's interval, for values whose range is not known."""
    if not values:
        return None
    centre = fmean(values)
    if len(values) == 1:
        return Estimate(centre)
    margin = _standard_error(values) * scipy.stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1)
    return Estimate(centre, centre - float(margin), centre + float(margin))


def _standard_error(values: Sequence[float]) -> float:
    return stdev(values) / math.sqrt(len(values))


def paired_difference(
    arm: Sequence[float | None], baseline: Sequence[float | None], span: float | None = None
) -> Contrast | None:
    """Over the seeds for which both have a value. No two values are more than `span` apart.

    Its p is the level at which its interval would just reach zero.
    """
    pairs = zip(arm, baseline, strict=True)
    differences = [a - b for a, b in pairs if a is not None and b is not None]
    estimate = mean(differences) if span is None else bounded_mean(differences, -span, span)
    if estimate is None:
        return None
    if span:
        towards = np.array(differences) * math.copysign(1, estimate.value)
        p = 2 * _lower_end((towards + span) / (2 * span)).cdf(0.5)
    elif estimate.value and math.isfinite(estimate.low):
        # No surer than all signs agreeing. That is also the limit where they do not vary.
        p = 2 * 0.5 ** len(differences)
        if error := _standard_error(differences):
            p = max(p, 2 * scipy.stats.t.sf(abs(estimate.value) / error, len(differences) - 1))
    else:
        p = 1
    return Contrast(*estimate, min(1.0, float(p)))


def unpaired_difference(arm: Sequence[float], baseline: Sequence[float]) -> Contrast | None:
    """In medians, with Mann and Whitney's test and no interval."""
    if not arm or not baseline:
        return None
    p = float(scipy.stats.mannwhitneyu(arm, baseline).pvalue) if len({*arm, *baseline}) > 1 else 1.0
    return Contrast(median(arm) - median(baseline), -math.inf, math.inf, p)


def holm(contrasts: Mapping[Key, Contrast]) -> dict[Key, Contrast]:
    """Marks those that hold when the chance of any false one among them all is kept to 5%."""
    marked = dict(contrasts)
    for rank, key in enumerate(sorted(contrasts, key=lambda key: contrasts[key].p)):
        if contrasts[key].p * (len(contrasts) - rank) > 1 - CONFIDENCE:
            break
        marked[key] = contrasts[key]._replace(established=True)
    return marked


class Waits(NamedTuple):
    """How long each of an arm's runs took to solve. An unsolved run's time is infinite."""

    times: Sequence[float]
    budget: float  # how long the unsolved runs were given

    @property
    def median(self) -> float | None:
        middle = median(self.times)
        return None if middle == math.inf else middle

    @property
    def interval(self) -> tuple[float, float]:
        """For the median, from the order of the times alone. It needs six runs."""
        ordered = [0, *sorted(self.times), math.inf]
        rank = int(scipy.stats.binom.ppf((1 - CONFIDENCE) / 2, len(self.times), 0.5))
        return ordered[rank], ordered[-1 - rank]


def cut_off(arm: Waits, baseline: Waits) -> float:
    """The time up to which both arms were watched: the smaller budget that a run used up."""
    used_up = [each.budget for each in (arm, baseline) if math.inf in each.times]
    return min(used_up) if used_up else max(*arm.times, *baseline.times)


def paired_wait_difference(arm: Waits, baseline: Waits) -> Contrast | None:
    """The difference in restricted means. None if no run solved before the cut-off."""
    limit = cut_off(arm, baseline)
    if min(*arm.times, *baseline.times) > limit:
        return None
    ours, theirs = ([min(time, limit) for time in each.times] for each in (arm, baseline))
    return paired_difference(ours, theirs, limit)
