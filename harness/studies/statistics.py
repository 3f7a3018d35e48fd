"""An arm's median or share, with its 95% interval. `permutation.py` compares arms."""

import math
import statistics
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.05  # the chance of any false finding in a study, and that an interval misses


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    runs: int  # behind it


@lru_cache(4096)
def share(successes: int, trials: int) -> Estimate:
    """A share with Clopper and Pearson's interval. Wilson's covers one near 0 or 1 too seldom."""
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, LEVEL / 2) if successes else 0
    high = special.betaincinv(successes + 1, failures, 1 - LEVEL / 2) if failures else 1
    return Estimate(successes / trials, float(low), float(high), trials)


def median(values: Sequence[float]) -> Estimate:
    """The median, with an interval between two values. Fewer than six give an endless one."""
    count = len(values)
    ordered = [-math.inf, *sorted(values), math.inf]
    chance_of_at_most = special.bdtr(np.arange(count), count, 0.5)  # so many below the true median
    rank = int(np.searchsorted(chance_of_at_most, LEVEL / 2))
    return Estimate(statistics.median(values), ordered[rank], ordered[-1 - rank], count)
