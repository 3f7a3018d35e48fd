"""Studies of unlike players: arms with seeds of their own, beside a game's untrained ones."""

import math
from pathlib import Path

import pytest

import harness.gym  # noqa: F401
from harness import InputError, ablate, evaluate
from harness.core.rollouts import engine_for
from harness.games.flappy.flight import Flight
from harness.optional.baselines.players import Metronome, players_of
from tests.support import reference, write

PLAN = """
title: Mine
arms: [{experiment: paper, seeds: 2}]
baselines: true
measures: [cpu_seconds]
test: {pipes: 50}
"""


def test_every_player_is_scored_as_evaluate_would_score_it(workers, monkeypatch):
    monkeypatch.setattr("harness.optional.baselines.players._birds", lambda _: 1 / 0)  # only here
    study = ablate(write("mine.yaml", PLAN), grid={"generations": 12}, jobs=1, out="out")
    every_second, best = study.baselines
    assert every_second.summaries[0]["mean_score"] == 0
    metronome = Metronome(int(best.notes[0].removeprefix("period ")))
    outcomes = evaluate("out", policy=metronome, pipes=50)
    assert best.summaries[0]["mean_score"] == outcomes.mean_score > 0
    assert [row["unseen_mean_score"] for row in study.rows] == [
        evaluate(f"out/1-paper/seed-{seed}", pipes=50).mean_score for seed in range(2)
    ]
    assert study.arms[0].measures["cpu_seconds"].value > 0
    assert "(period " in Path("out/summary.md").read_text()


def test_arms_with_their_own_seeds_are_compared_on_each_test():
    plan = """
    arms:
      - {name: short, experiment: paper, seeds: 4, set: {generations: 1}}
      - {name: long, experiment: indefinitely, seeds: 100..104, set: {generations: 5}}
    measure: unseen_score
    test: [{episodes: 2, pipes: 30}, {episodes: 2, pipes: 30, opening: 120}]
    """
    study = ablate(write("mine.yaml", plan), out="out")
    assert [row["seed"] for row in study.rows] == [0, 1, 2, 3, 100, 101, 102, 103, 104]
    effects = study.as_data()["effects"]
    assert [effect["test"] for effect in effects] == ["the standard test", "opening=120"]
    assert [effect["contrasts"][0]["ahead"] for effect in effects] == [1, 1]
    corrected = 2 * 2 / math.comb(9, 4)  # so clean a split, either way, in one of two tests
    assert [effect["p"] for effect in effects] == [pytest.approx(corrected, abs=0.005)] * 2

    deaths = ablate("mine.yaml", measure="deaths", out="out")
    assert "long is lower in deaths than short" in " ".join(deaths.tables()[0].notes)


def test_the_best_player_may_be_a_baseline_and_less_time_at_a_wall_is_better():
    plan = "{experiment: pong-minimal, baselines: true, seeds: 1, test: {episodes: 1}}"
    options = {"grid": {"generations": 1, "pop_size": 5}, "out": "out"}
    study = ablate(write("mine.yaml", plan), measure="hit_rate", **options)
    assert study.tables()[0].notes == [
        "The best median of hit rate is 1, by interceptor (a baseline)."
    ]
    [best] = ablate("mine.yaml", measure="edge_hugging", **options).tables()[0].notes
    assert best.startswith("The best median of edge hugging is 0, by ")
    assert ("still paddle" in best, "ball follower" in best) == (True, False)


def test_a_game_without_baselines_says_so():
    with pytest.raises(InputError, match="baselines: CartPole-v1 has none"):
        ablate(write("mine.yaml", "{experiment: cartpole, baselines: true}"))


def test_the_papers_baseline_scores_nothing_and_the_best_period_does_no_worse():
    game = reference("printed").game
    play = engine_for(game, [Flight(pipes=5, seed=seed) for seed in range(40)])
    played = play([player.policy for player in players_of(game)])
    paper, best = ([outcome.score for outcome in outcomes] for outcomes in played)
    assert 0 == sum(paper) < sum(best)
