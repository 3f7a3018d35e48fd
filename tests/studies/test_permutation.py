import math

import numpy as np
import pytest
from scipy import stats

from harness.studies.permutation import Match, ahead, chance_ahead, holm

NEVER = math.inf


def paired(ours, theirs):
    return Match(dict(enumerate(ours)), dict(enumerate(theirs)))


def unpaired(ours, theirs):
    return Match(dict(enumerate(ours)), dict(enumerate(theirs, 1000)))


def leaves_out_a_half(result):
    low, high = result.interval
    return not low <= 0.5 <= high


def test_ahead_is_the_chance_of_being_higher_with_a_tie_counting_half():
    ours, theirs = np.random.default_rng(0).integers(0, 8, (2, 30))
    wins = (1 + np.sign(ours[:, None] - theirs[None, :])) / 2
    assert ahead([paired(ours, theirs)]).value == pytest.approx(wins.mean())
    assert ahead([unpaired(ours, theirs[:9])]).value == pytest.approx(wins[:, :9].mean())


def test_only_the_order_of_the_values_counts_and_only_within_a_match():
    ours, theirs = np.random.default_rng(1).normal([[1], [0]], 1, (2, 20))
    ours[0] = NEVER
    plain = paired(ours, theirs)
    stretched = paired(np.exp(ours) - 50, np.exp(theirs) - 50)
    assert ahead([plain]) == ahead([stretched]) == ahead([plain, stretched])
    assert ahead([plain]).interval == pytest.approx(ahead([plain, stretched]).interval)
    assert ahead([plain]).p < 0.05


@pytest.mark.parametrize(("seeds", "solved"), [(20, 13), (50, 40), (51, 41)])
def test_tied_runs_get_the_exact_p(seeds, solved):
    ours = [1] * seeds
    theirs = [1] * solved + [0] * (seeds - solved)
    fisher = stats.fisher_exact([[seeds, 0], [solved, seeds - solved]]).pvalue
    mcnemar = 2 / 2 ** (seeds - solved)
    for match, exact in ((unpaired, fisher), (paired, mcnemar)):
        noise = math.sqrt(2 * exact / 20_000)
        assert ahead([match(ours, theirs)]).p == pytest.approx(exact, abs=3 * noise)


def test_a_study_always_gets_the_same_p():
    ours = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]
    theirs = [2, 1, 1, 2, 2, 8, 1, 8, 2, 0]
    assert [ahead([match(ours, theirs)]).p for match in (paired, unpaired)] == [0.0641, 0.1465]


def test_one_run_cannot_differ_from_twenty_that_tie():
    assert ahead([unpaired([0], [1000] * 20)]).p == pytest.approx(2 / 21, abs=0.01)


def test_many_small_wins_do_not_establish_an_arm_that_is_behind():
    theirs = np.arange(50.0)
    ours = theirs + 0.001
    ours[-3:] = -1
    result = ahead([paired(ours, theirs)])
    assert (result.value < 0.5, result.p > 0.2) == (True, True)


def test_where_every_seed_says_the_same_there_is_no_interval():
    tied = ahead([paired([3] * 20, [3] * 20)])
    assert (tied.value, tied.p, tied.interval) == (0.5, 1, None)
    always = ahead([paired([1] * 20, [0] * 20)])
    assert (always.value, always.p < 0.001, always.interval) == (1, True, None)


def test_five_seeds_establish_nothing_however_many_games_agree():
    match = paired([5, 6, 7, 8, 9], [4, 2, 3, 0, 1])
    result = ahead([match] * 3)
    assert (result.p, result.interval) == (pytest.approx(1 / 16, abs=0.005), (0, 1))


@pytest.mark.parametrize(("match", "sizes"), [(paired, (20, 20)), (unpaired, (15, 6))])
def test_intervals_cover_and_agree_with_p_and_equal_arms_are_seldom_told_apart(match, sizes):
    generator = np.random.default_rng(0)

    def study(sizes, centres):
        sides = []
        for size, centre in zip(sizes, centres, strict=True):
            usual = generator.lognormal(centre, 2, size).clip(0, 1000).round()
            sides.append(np.where(generator.random(size) < 0.2, 1000, usual))
        return [match(*sides)]

    truth = chance_ahead(study((20_000, 20_000), (4.5, 3)))
    results = [ahead(study(sizes, (4.5, 3))) for _ in range(150)]
    assert np.mean([low <= truth <= high for low, high in (r.interval for r in results)]) >= 0.9
    assert np.mean([ahead(study(sizes, (3, 3))).p < 0.05 for _ in range(150)]) <= 0.08
    for start in range(0, 150, 3):
        for result in [*results[start:][:3], *holm(results[start:][:3], [1, 1, 0.5])]:
            assert leaves_out_a_half(result) == (result.p < 0.05)


def corrected(chances, weights):
    tied = ahead([paired([0], [0])])
    results = [type(tied)(**vars(tied) | {"raw_p": p}) for p in chances]
    return [result.p for result in holm(results, weights)]


def test_holm_steps_down_and_never_lets_a_larger_p_overtake():
    assert corrected([0.04, 0.012, 0.016, 0.03], [1] * 4) == pytest.approx(
        [0.06, 0.048, 0.048, 0.06]
    )


def test_a_factor_with_many_levels_does_not_use_up_anothers_share_of_the_risk():
    assert corrected([0.02, *[0.01] * 10], [1, *[0.1] * 10]) == pytest.approx([0.04, *[0.1] * 10])
