import math

import numpy as np
import pytest
from scipy import stats

from harness.studies import statistics
from harness.studies.statistics import Waits

NEVER = math.inf
Z2 = 1.959964**2


def test_wilsons_interval():
    # With no successes the upper bound is z² / (n + z²). At a half, it is ± z / 2√(n + z²).
    assert statistics.share(0, 10) == pytest.approx((0, 0, Z2 / (10 + Z2)))
    margin = math.sqrt(Z2 / (100 + Z2)) / 2
    assert statistics.share(50, 100) == pytest.approx((0.5, 0.5 - margin, 0.5 + margin))


def test_paired_shares_that_always_agree_still_have_an_interval():
    margin = Z2 / (10 + Z2)
    difference = statistics.paired_share_difference([True] * 10, [True] * 10)
    assert difference[:3] == pytest.approx((0, -margin, margin))


def test_paired_shares_use_their_correlation():
    # Both 36, only the arm 12, only the baseline 2, neither 0. Wilson gives 0.96 (0.8654, 0.9890)
    # and 0.76 (0.6259, 0.8570), and the correlation is -24 / √(48 · 2 · 38 · 12) = -0.1147.
    arm, baseline = [True] * 48 + [False] * 2, [True] * 36 + [False] * 12 + [True] * 2
    below = math.sqrt(0.0946**2 + 2 * 0.1147 * 0.0946 * 0.0970 + 0.0970**2)
    above = math.sqrt(0.0290**2 + 2 * 0.1147 * 0.0290 * 0.1341 + 0.1341**2)
    difference = statistics.paired_share_difference(arm, baseline)
    assert difference[:3] == pytest.approx((0.2, 0.2 - below, 0.2 + above), abs=2e-4)


def test_students_interval_on_paired_differences():
    margin = 4.3027 / math.sqrt(3)  # the differences are 1, 2 and 3
    difference = statistics.paired_difference([11, 22, 33, None], [10, 20, 30, 5])
    assert difference[:3] == pytest.approx((2, 2 - margin, 2 + margin), abs=1e-4)
    assert statistics.mean([4]) == (4, -math.inf, math.inf)
    assert statistics.paired_difference([None], [1]) is None


@pytest.mark.parametrize(
    ("times", "expected"),
    [([1, 2, 3, 6], 2.5), ([1, 2, 30, NEVER, NEVER], 30), ([1, NEVER], None), ([NEVER], None)],
)
def test_the_median_puts_unsolved_runs_last(times, expected):
    assert Waits(times, 100).median == expected


def test_waits_are_compared_up_to_the_smaller_budget_that_was_used_up():
    def difference(arm, baseline):
        found = statistics.paired_wait_difference(Waits(arm, 50), Waits(baseline, 100))
        return found and found.value

    assert difference([10, NEVER], [80, 20]) == (10 - 50 + 50 - 20) / 2
    assert difference([10, 30], [NEVER, 20]) == (10 - 100 + 30 - 20) / 2
    assert difference([NEVER, NEVER], [80, 90]) is None


def test_the_bounded_interval_is_clopper_and_pearsons_for_scores_at_the_two_ends():
    exact = stats.binomtest(3, 10).proportion_ci()
    found = statistics.bounded_mean([1000] * 3 + [0] * 7, 0, 1000)
    assert found[:3] == pytest.approx((300, 1000 * exact.low, 1000 * exact.high))


@pytest.mark.parametrize("seeds", [4, 20, 100])
@pytest.mark.parametrize(("lucky", "spread"), [(0.05, 1), (0.3, 2), (0.9, 1)])
def test_bounded_intervals_stay_in_range_and_cover_the_mean(seeds, lucky, spread):
    generator = np.random.default_rng(0)

    def scores(size):
        usual = generator.lognormal(3, spread, size).clip(0, 1000)
        return np.where(generator.random(size) < lucky, 1000, usual)

    truth = scores(10**5).mean()
    found = [statistics.bounded_mean([*scores(seeds)], 0, 1000) for _ in range(300)]
    assert all(0 <= each.low <= each.value <= each.high <= 1000 for each in found)
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.94
    assert np.mean([each.high - each.low for each in found]) < 2200 / math.sqrt(seeds)


def test_holm_steps_down_and_stops_at_the_first_failure():
    chances = {"a": 0.012, "b": 0.016, "c": 0.03, "d": 0.04}
    marked = statistics.holm({key: statistics.Contrast(1, 0, 2, p) for key, p in chances.items()})
    assert [each.established for each in marked.values()] == [True, True, False, False]


@pytest.mark.parametrize("span", [None, 10])
def test_a_p_value_is_under_a_twentieth_just_when_the_interval_leaves_out_zero(span):
    generator, seen = np.random.default_rng(0), set()
    for shift in np.linspace(-3, 3, 60):
        found = statistics.paired_difference([*generator.normal(shift, 1, 20)], [0] * 20, span)
        assert (found.p < 0.05) == (found.low > 0 or found.high < 0)
        seen.add(found.p < 0.05)
    assert seen == {True, False}
    assert statistics.paired_share_difference([True] * 6, [False] * 6).p == 2 / 2**6


def test_the_medians_interval_is_the_usual_pair_of_order_statistics():
    assert Waits(range(1, 101), 100).interval == (40, 61)
    assert Waits([1, 2, 3, 4, 5, NEVER], 9).interval == (1, NEVER)
    assert Waits([1, 2, 3, 4, 5], 9).interval == (0, NEVER)
