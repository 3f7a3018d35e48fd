import math
from pathlib import Path

import pytest

from harness import InputError, Task, compare, evaluate
from harness.config.layers import Layer
from harness.config.loading import load_experiment
from harness.config.shipped import COMPARISONS
from harness.files.reading import read_yaml
from harness.games.flappy.baselines import Metronome
from harness.studies.comparison import ComparisonFile
from tests.support import write

PLAN = """
title: Mine
arms: [{experiment: paper, seeds: 2}]
conditions:
  - {set: {level: hard, pipes: 50}, columns: {mean_score: Hard}}
"""


def test_every_player_is_scored_as_evaluate_would_score_it():
    study = compare(write("mine.yaml", PLAN), generations=12, jobs=1, out="out")
    every_second, _, paper = study.as_data()["arms"]
    assert every_second["scores"] == {"Hard": [0]}
    assert paper["scores"]["Hard"] == [
        evaluate(f"out/1-paper/seed-{seed}", pipes=50).mean_score for seed in range(2)
    ]
    assert min(paper["frames"] + paper["cpu_seconds"]) > 0
    assert "(period " in Path("out/summary.md").read_text()


def test_arms_with_their_own_seeds_are_compared_on_one_main_measure():
    plan = """
    title: Mine
    arms:
      - {name: short, experiment: paper, seeds: 4, set: {generations: 1}}
      - {name: long, experiment: indefinitely, seeds: 5, set: {generations: 5}}
    conditions:
      - {episodes: 2, set: {pipes: 30}, columns: {mean_score: Wide, deaths: Deaths}}
      - {episodes: 2, set: {pipes: 30, opening: 120}, columns: {mean_score: Easy}}
    """
    study = compare(write("mine.yaml", plan), out="out")
    data = study.as_data()
    *_, short, long = data["arms"]
    assert all(min(long["scores"][h]) > max(short["scores"][h]) for h in ("Wide", "Easy"))
    chances = [pytest.approx(2 / math.comb(9, 4))] * 2  # of so clean a split, either way
    assert (data["measure"], [each["p"] for each in data["effects"]]) == ("unseen_score", chances)
    assert "long scores higher on Wide than short" in " ".join(study.tables()[0].notes)
    assert [row[0] for row in study.tables()[-1].rows] == ["Deaths"]
    assert compare("mine.yaml", measure="deaths", out="out").as_data()["measure"] == "deaths"


def test_a_misspelt_measure_is_refused_before_training():
    with pytest.raises(InputError, match="did you mean 'mean_score'"):
        compare(write("mine.yaml", PLAN.replace("mean_score", "mean_scor")))
    assert not Path("runs").exists()


@pytest.mark.parametrize("path", sorted(COMPARISONS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_comparison_is_of_one_game(path):
    arms = ComparisonFile.model_validate(read_yaml(path)).arms
    games = {load_experiment(arm.experiment, Layer(arm.options())).game.name for arm in arms}
    assert len(games) == 1


def test_arms_play_the_first_arms_game():
    plan = PLAN.replace("}]", "}, {experiment: stock, seeds: 1}]")
    *_, stock = compare(write("mine.yaml", plan), generations=12, out="out").as_data()["arms"]
    common = evaluate("out/2-stock/seed-0", pipes=50, course="authors").mean_score
    assert (
        stock["scores"]["Hard"] == [common] != [evaluate("out/2-stock/seed-0", pipes=50).mean_score]
    )


def test_baselines_are_scored_by_the_workers_and_count_as_progress(workers, monkeypatch):
    monkeypatch.setattr("harness.games.flappy.game.Flappy.baselines", None)  # in this process only
    plan = PLAN + "  - {episodes: 1, set: {level: easy, pipes: 9}, columns: {mean_score: Easy}}"
    seen = []
    study = compare(
        write("mine.yaml", plan), seeds=1, generations=1, progress=lambda *n: seen.append(n)
    )
    assert (seen[0], seen[-1]) == ((0, 3), (3, 3))
    best = study.arms[1]
    easy = Task(settings={"level": "easy", "scenarios": [{"pipes": 9}]})
    [outcome] = easy.play(Metronome(int(best.notes["Easy"].removeprefix("period "))))
    assert best.scores["Easy"] == [outcome.score] != best.scores["Hard"]
