import math

import numpy as np
import pytest
from scipy import stats

from harness.studies import statistics
from harness.studies.statistics import Estimate

NEVER = math.inf


def lead(ours, theirs):
    return statistics.paired_lead([statistics.rank_gains(ours, theirs)])


def test_a_shares_interval_is_exact_and_covers_even_a_share_near_one():
    assert statistics.share(0, 10) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 10), 10))
    found = [statistics.share(count, 20) for count in range(21)]
    for truth in np.linspace(0.001, 0.999, 100):
        holds = [each.low <= truth <= each.high for each in found]
        assert stats.binom.pmf(range(21), 20, truth)[holds].sum() >= 0.95


def test_the_medians_interval_is_the_usual_pair_of_order_statistics():
    assert statistics.median(range(1, 101)) == (50.5, 40, 61, 100)
    assert statistics.median([1, 2, 3, 4, 5, NEVER]) == (3.5, 1, NEVER, 6)
    assert statistics.median([1, 2, 30, NEVER, NEVER]) == (30, -NEVER, NEVER, 5)


def test_an_interval_stays_among_the_scores_whatever_their_sign():
    for shift in (0, -100.25):
        found = statistics.median([shift + score for score in range(10, 21)] * 2)
        assert shift + 10 <= found.low < found.value < found.high <= shift + 20


def test_a_difference_joins_the_two_intervals_and_has_no_value_if_one_side_never_solves():
    found = statistics.difference(Estimate(10, 7, 22, 20), Estimate(5, 0, 9, 20))
    assert found == (5, 0, 18, 20)
    assert math.isnan(statistics.difference(Estimate(NEVER, 7, NEVER, 20), found).value)


def test_the_lead_is_the_chance_of_being_higher_less_that_of_being_lower():
    generator = np.random.default_rng(0)
    ours, theirs = generator.integers(0, 8, (2, 30))
    signs = np.sign(ours[:, None] - theirs[None, :])
    assert lead(ours, theirs).value == pytest.approx(signs.mean())
    assert statistics.unpaired_lead(ours, theirs[:9]).value == pytest.approx(signs[:, :9].mean())


def test_only_the_order_of_the_values_counts():
    generator = np.random.default_rng(1)
    ours, theirs = generator.normal([[1], [0]], 1, (2, 20))
    ours[0] = NEVER
    assert lead(ours, theirs) == lead(np.exp(ours) - 50, np.exp(theirs) - 50)
    assert lead(ours, theirs) == lead(np.minimum(ours, 1000), theirs)
    assert lead(ours, theirs).p < 0.05


def test_for_shares_the_test_is_mcnemars():
    ours = [1] * 9 + [0] * 2 + [1] * 9
    theirs = [0] * 9 + [1] * 2 + [1] * 9
    assert lead(ours, theirs).p == stats.binomtest(9, 11).pvalue
    assert lead(ours, theirs).value == pytest.approx(7 / 20)


def test_runs_that_never_differ_still_have_an_interval():
    found = lead([3] * 20, [3] * 20)
    assert (found.value, found.p, found.varies) == (0, 1, False)
    assert -0.2 < found.low < -0.1 < 0.1 < found.high < 0.2


@pytest.mark.parametrize("lucky", [0.05, 0.5, 0.9])
def test_intervals_cover_and_equal_arms_are_seldom_told_apart(lucky):
    generator = np.random.default_rng(0)

    def scores(size, centre):
        usual = generator.lognormal(centre, 2, size).clip(0, 1000)
        return np.where(generator.random(size) < lucky, 1000, usual)

    truth = statistics.unpaired_lead(scores(20_000, 4), scores(20_000, 3)).value
    leads = [lead(scores(20, 4), scores(20, 3)) for _ in range(300)]
    assert np.mean([each.low <= truth <= each.high for each in leads]) >= 0.92
    assert np.mean([lead(scores(20, 3), scores(20, 3)).p <= 0.05 for _ in range(300)]) <= 0.07


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert statistics.holm([0.04, 0.012, 0.016, 0.03], [1] * 4) == [False, True, True, False]


def test_a_factor_with_many_levels_does_not_use_up_anothers_share_of_the_risk():
    assert statistics.holm([0.02, *[0.01] * 10], [1, *[0.1] * 10]) == [True, *[False] * 10]


def test_the_seeds_that_are_said_to_settle_a_question_mostly_do():
    generator = np.random.default_rng(0)

    def study(seeds):
        return lead(*generator.normal([[0.5], [0]], 1, (2, seeds)))

    seeds = round(statistics.seeds_to_establish(study(20_000), 0.05))
    assert 0.7 < np.mean([study(seeds).p < 0.05 for _ in range(300)]) < 0.9


def test_one_unpaired_run_cannot_differ_from_twenty_that_tie():
    assert statistics.unpaired_lead([0], [1000] * 20).p == pytest.approx(2 / 21)
