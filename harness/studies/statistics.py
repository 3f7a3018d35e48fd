"""Estimates with 95% intervals, and rank tests. Pure functions over scipy; nothing is random.

Only the order of the values counts, so they may be negative, fractional or infinite, and no result
depends on a range that they could have had.
"""

import math
import statistics
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy  # its `stats`, which is slow to import, loads when first used

from harness.core.tape import Floats

CONFIDENCE = 0.95
LEVEL = 0.05  # the chance of any false finding in a study
POWER = 0.8  # with which more seeds should settle an open question
MOST_EXACT_SEEDS = 50  # past this, the normal approximation is close, and quicker


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    runs: int  # behind it


@lru_cache(4096)
def share(successes: int, trials: int) -> Estimate:
    """A share with its exact interval. Wilson's covers one near 0 or 1 too seldom in 20 runs."""
    test = scipy.stats.binomtest(successes, trials)
    low, high = test.proportion_ci(CONFIDENCE, method="exact")
    return Estimate(float(test.statistic), float(low), float(high), trials)


def median(values: Sequence[float]) -> Estimate:
    """The median, with an interval between two values. Fewer than six give an endless one."""
    ordered = [-math.inf, *sorted(values), math.inf]
    rank = int(scipy.stats.binom.ppf((1 - CONFIDENCE) / 2, len(values), 0.5))
    return Estimate(statistics.median(values), ordered[rank], ordered[-1 - rank], len(values))


def difference(ours: Estimate, theirs: Estimate) -> Estimate:
    """Ours less theirs, with an interval from the two intervals, by Zou and Donner's method.

    The value is NaN, and the interval endless, if either estimate is infinite.
    """
    runs = min(ours.runs, theirs.runs)
    value = ours.value - theirs.value
    if not math.isfinite(value):
        return Estimate(math.nan, -math.inf, math.inf, runs)
    below = math.hypot(ours.value - ours.low, theirs.high - theirs.value)
    above = math.hypot(ours.high - ours.value, theirs.value - theirs.low)
    return Estimate(value, value - below, value + above, runs)


class Lead(NamedTuple):
    """Of two runs, one from each side: the chance that ours is higher, less that theirs is."""

    value: float
    low: float
    high: float
    p: float
    seeds: int
    spread: float  # what one seed adds to the noise, as a standard deviation
    varies: bool  # whether any seed gave the two sides different results


def rank_gains(ours: Sequence[float], theirs: Sequence[float]) -> Floats:
    """Seed by seed, how many places ours is above theirs, when all are ranked together."""
    ranks = scipy.stats.rankdata([*ours, *theirs])
    gains: Floats = ranks[: len(ours)] - ranks[len(ours) :]
    return gains


def paired_lead(gains: Sequence[Floats], limit: float = 1.0) -> Lead:
    """The mean lead over one or more pairs of arms, given the `rank_gains` of each pair.

    The seed is the unit, since runs with one seed start alike. The test is Wilcoxon's, and the
    interval is Student's, kept within `limit` either way.
    """
    seeds = len(gains[0])
    totals = np.sum(gains, axis=0)  # halves add up exactly, so ties stay ties
    leads = totals / (seeds * len(gains))
    value = float(leads.mean())
    # One imagined seed for each side keeps the interval from vanishing where few seeds differ.
    imagined = 1 / math.sqrt(len(gains))
    padded = np.append(leads, [-imagined, imagined])
    spread = float(padded.std(ddof=1))
    margin = scipy.stats.t.ppf((1 + CONFIDENCE) / 2, seeds + 1) * spread / math.sqrt(seeds)
    low = max(-limit, float(value - margin))
    high = min(limit, float(value + margin))
    return Lead(value, low, high, _signed_rank_p(totals), seeds, spread, bool(np.any(gains)))


def _signed_rank_p(differences: Floats) -> float:
    differences = differences[differences != 0]
    if not len(differences):
        return 1.0
    if len(set(abs(differences))) == 1:  # only the signs are left, as for a share: McNemar's test
        return float(scipy.stats.binomtest(int(sum(differences > 0)), len(differences)).pvalue)
    method = "exact" if len(differences) <= MOST_EXACT_SEEDS else "approx"
    return float(scipy.stats.wilcoxon(differences, method=method).pvalue)


def unpaired_lead(ours: Sequence[float], theirs: Sequence[float]) -> Lead:
    """The lead by Mann and Whitney's test. Such arms have too few seeds for an interval."""
    seeds = min(len(ours), len(theirs))
    spread = math.sqrt(2 / 3)  # Noether's
    if len({*ours, *theirs}) == 1:
        return Lead(0.0, -math.inf, math.inf, 1.0, seeds, spread, False)
    # Left to choose, scipy approximates once there are ties, and then one odd run gives p < 0.001.
    method = "exact" if seeds <= MOST_EXACT_SEEDS else "asymptotic"
    test = scipy.stats.mannwhitneyu(ours, theirs, method=method)
    value = 2 * float(test.statistic) / (len(ours) * len(theirs)) - 1
    return Lead(value, -math.inf, math.inf, float(test.pvalue), seeds, spread, True)


def holm(chances: Sequence[float], weights: Sequence[float]) -> list[bool]:
    """Which p-values hold when the chance of any false one among them is kept to `LEVEL`.

    Each gets a part of that chance in proportion to its weight.
    """
    holds = [False] * len(chances)
    remaining = sum(weights)
    for index in sorted(range(len(chances)), key=lambda index: chances[index] / weights[index]):
        if chances[index] > LEVEL * weights[index] / remaining:
            break
        holds[index] = True
        remaining -= weights[index]
    return holds


def seeds_to_establish(lead: Lead, level: float) -> float:
    """About how many seeds would bring p under `level`, if the lead is as large as it seems."""
    if not lead.value:
        return math.inf
    reach = scipy.stats.norm.isf(level / 2) + scipy.stats.norm.ppf(POWER)
    return float(reach * lead.spread / lead.value) ** 2
