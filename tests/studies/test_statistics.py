import math

import numpy as np
import pytest
from scipy import stats

from harness.studies import statistics

NEVER = math.inf


def test_a_shares_interval_is_exact_and_covers_even_a_share_near_one():
    assert statistics.share(0, 10) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 10), 10))
    found = [statistics.share(count, 20) for count in range(21)]
    for truth in np.linspace(0.001, 0.999, 100):
        holds = [estimate.low <= truth <= estimate.high for estimate in found]
        assert stats.binom.pmf(range(21), 20, truth)[holds].sum() >= 0.95


def test_the_medians_interval_is_the_usual_pair_of_order_statistics():
    assert statistics.median(range(1, 101)) == (50.5, 40, 61, 100)
    assert statistics.median([1, 2, 3, 4, 5, NEVER]) == (3.5, 1, NEVER, 6)
    assert statistics.median([1, 2, 30, NEVER, NEVER]) == (30, -NEVER, NEVER, 5)


def test_an_interval_stays_among_the_scores_whatever_their_sign():
    for shift in (0, -100.25):
        found = statistics.median([shift + score for score in range(10, 21)] * 2)
        assert shift + 10 <= found.low < found.value < found.high <= shift + 20
