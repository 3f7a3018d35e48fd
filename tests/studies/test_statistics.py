import math

import pytest

from harness.studies import statistics
from harness.studies.statistics import Wait

Z2 = 1.959964**2


def test_wilsons_interval():
    # With no successes the upper bound is z² / (n + z²). At a half, it is ± z / 2√(n + z²).
    assert statistics.share([False] * 10) == pytest.approx((0, 0, Z2 / (10 + Z2)))
    margin = math.sqrt(Z2 / (100 + Z2)) / 2
    assert statistics.share([True, False] * 50) == pytest.approx((0.5, 0.5 - margin, 0.5 + margin))


def test_paired_shares_that_always_agree_still_have_an_interval():
    margin = Z2 / (10 + Z2)
    difference = statistics.paired_share_difference([True] * 10, [True] * 10)
    assert difference == pytest.approx((0, -margin, margin))


def test_paired_shares_use_their_correlation():
    # Both 36, only the arm 12, only the baseline 2, neither 0. Wilson gives 0.96 (0.8654, 0.9890)
    # and 0.76 (0.6259, 0.8570), and the correlation is -24 / √(48 · 2 · 38 · 12) = -0.1147.
    arm, baseline = [True] * 48 + [False] * 2, [True] * 36 + [False] * 12 + [True] * 2
    below = math.sqrt(0.0946**2 + 2 * 0.1147 * 0.0946 * 0.0970 + 0.0970**2)
    above = math.sqrt(0.0290**2 + 2 * 0.1147 * 0.0290 * 0.1341 + 0.1341**2)
    difference = statistics.paired_share_difference(arm, baseline)
    assert difference == pytest.approx((0.2, 0.2 - below, 0.2 + above), abs=2e-4)


def test_students_interval_on_paired_differences():
    margin = 4.3027 / math.sqrt(3)  # the differences are 1, 2 and 3
    difference = statistics.paired_difference([11, 22, 33, None], [10, 20, 30, 5])
    assert difference == pytest.approx((2, 2 - margin, 2 + margin), abs=1e-4)
    assert statistics.mean([4]) == (4, -math.inf, math.inf)
    assert statistics.paired_difference([None], [1]) is None


@pytest.mark.parametrize(
    ("solved", "censored", "expected"),
    [
        ([1, 2, 3], [], 2),
        ([1, 2, 30], [100, 100], 30),  # dropping the unsolved would give 2
        ([1, 2], [100] * 3, None),
        ([], [100], None),
        ([1, 5, 9], [2, 2], 5),  # survival is 4/5 after 1, and 4/5 · 1/2 after 5
        ([100, 100], [100], 100),
    ],
)
def test_the_median_counts_unsolved_runs_as_censored(solved, censored, expected):
    waits = [Wait(time, True) for time in solved] + [Wait(time, False) for time in censored]
    assert statistics.median_wait(waits) == expected


def test_waits_are_compared_up_to_the_shorter_budget():
    arm, baseline = [Wait(10, True), Wait(50, False)], [Wait(80, True), Wait(20, True)]
    assert statistics.paired_wait_difference(arm, baseline).value == (10 - 50 + 50 - 20) / 2
