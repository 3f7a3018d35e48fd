"""What a study concludes, from runs that are made up so that the right answer is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness.core.results import Stop
from harness.studies.ablation import design_ablation
from harness.studies.analysis import analyse
from harness.studies.findings import Finding, HoldoutScore
from harness.studies.results import ArmResult, Study
from harness.studies.summaries import summarise
from harness.views.figures.effects import differences_figure
from harness.views.text import cells, conclusions
from harness.views.text.effect_tables import answer_table, secondary_tables
from tests.support import write

SEEDS = 20


def finding(arm, test, seed, solved=None, score=0.0):
    budget = arm.experiment.plan.generations
    return Finding(
        seed=seed,
        planned_generations=budget,
        stop=Stop.GENERATIONS,
        generations=budget,
        played=30 * budget,
        solved_generation=solved,
        solved_played=solved and 30 * solved,
        best_fitness=1,
        scores=[HoldoutScore(test=test, summary={"mean_score": score})],
    )


class MadeUp:
    """`solved` and `scores` have a row for each arm, and in it a value for each seed."""

    def __init__(self, grid, solved=None, scores=None, files=(), **options):
        design = design_ablation(files, grid=grid, **options)
        solved = solved or [[None] * len(row) for row in scores]
        scores = [[0] * len(row) for row in solved] if scores is None else scores
        tests = design.on_each_game({})
        results = []
        for arm, times, values in zip(design.arms, solved, scores, strict=True):
            rows = enumerate(zip(times, map(float, values), strict=True))
            runs = [finding(arm, tests[arm.game], seed, *row) for seed, row in rows]
            arm = replace(arm, seeds=range(len(runs)))
            results.append(ArmResult(arm, runs, [Path()] * len(runs), [tests[arm.game]]))
        self.study = Study(design, Path(), None, results, [], {})
        self.analysis = analyse(design, results)
        self.data = self.analysis.as_data()
        self.arms = summarise(results, self.analysis)
        self.sentences = " ".join(conclusions.findings(self.study, self.analysis))
        self.table = answer_table(self.study, self.analysis)


def times(*means, seed=0):
    noise = np.random.default_rng(seed).integers(0, 6, (len(means), SEEDS))
    return (np.array(means)[:, None] + noise).tolist()


def test_a_grid_is_read_by_factor_and_only_real_effects_are_established():
    grid = {"elitism": [18, 2], "node_add_prob": [0.7, 0], "conn_add_prob": [0.7, 0]}
    made = MadeUp(grid, times(20, 20, 23, 23, 10, 10, 13, 13))
    assert made.data["measure"] == "generations_to_solve"
    assert [(effect["factor"], effect["established"]) for effect in made.data["effects"]] == [
        ("elitism", True),
        ("node_add_prob", True),
        ("conn_add_prob", False),
    ]
    assert [effect["established"] for effect in made.data["interactions"]] == [False] * 3
    assert "elitism=2 solves sooner than elitism=18" in made.sentences
    assert "node_add_prob=0.7 solves sooner than node_add_prob=0:" in made.sentences
    last = made.arms[-1].difference.generations_to_solve
    assert (last.p < 0.001, last.secondary, last.established) == (True, True, False)
    width, height = differences_figure(made.data["effects"]).get_size_inches()
    assert height / width < 297 / 210


def test_factors_that_only_work_together_interact():
    made = MadeUp({"elitism": [18, 2], "node_add_prob": [0.7, 0]}, times(20, 20, 20, 5))
    [interaction] = made.data["interactions"]
    assert (interaction["factor"], interaction["established"]) == ("elitism × node_add_prob", True)
    assert "The effect of elitism depends on node_add_prob" in made.sentences
    assert "and in 100% with node_add_prob=0." in made.sentences


def test_a_lead_that_holds_alone_is_not_established_among_many():
    usual = [10] * SEEDS
    sooner = [9] * 6 + [10] * 14  # p is 2 / 2**6
    [alone] = MadeUp({"elitism": [18, 2]}, [usual, sooner]).data["effects"]
    made = MadeUp({"elitism": [18, 2, 3, 4]}, [usual, sooner, usual, usual])
    [among] = made.data["effects"]
    assert (alone["established"], among["established"]) == (True, False)
    assert among["p"] == pytest.approx(3 * alone["p"])
    assert alone["contrasts"][0]["low"] > 0.5 == among["contrasts"][0]["low"]
    assert made.table.rows[1][-1] == f"{among['p']:.2g}"
    assert "Both allow for 3 comparisons" in made.table.notes[0]


def test_games_are_ranked_apart_and_pooled_and_are_no_effect():
    write("study.yaml", "games: [{experiment: paper, name: A}, {experiment: stock, name: B}]")
    solved = [[2] * SEEDS, [1] * SEEDS, [80] * SEEDS, [90, 70] * 10]
    made = MadeUp({"elitism": [18, 2]}, solved, files=["study.yaml"])
    [effect] = made.data["effects"]
    [contrast] = effect["contrasts"]
    assert (effect["factor"], contrast["ahead"], made.data["interactions"]) == ("elitism", 0.75, [])
    assert [row[:4] for row in made.table.rows] == [
        ["elitism=2", "all", "", ""],
        ["", "A", "1", "2"],
        ["", "B", "80", "80"],
    ]
    assert [game["ahead"] for game in contrast["games"].values()] == [1, 0.5]
    assert made.sentences.startswith("elitism=2 solves sooner than elitism=18 over 2 games: ")


def test_no_result_depends_on_a_budget_that_no_run_reached():
    small, large = (
        MadeUp({"elitism": [18, 2], "generations": budget}, times(12, 10))
        for budget in (30, 100_000)
    )
    assert (small.data, small.arms) == (large.data, large.arms)


def test_one_cut_off_serves_all_the_arms_of_a_game():
    solved = [[3, None] * 10, [2, 40] * 10, [2, 8] * 10, [2, None] * 10]
    made = MadeUp({"generations": [5, 50, 60, 70]}, solved, measure="generations_to_solve")
    assert len({contrast["ahead"] for contrast in made.data["effects"][0]["contrasts"]}) == 1
    assert "compared up to 5 generations" in made.sentences
    assert "makes 20 more count as unsolved" in made.sentences


def test_the_faster_of_two_arms_is_further_ahead_and_is_named_the_best():
    slow = [*range(10, 25), *[None] * 5]
    made = MadeUp({"elitism": [18, 2, 3]}, [slow, [*range(8, 28)], [*range(1, 21)]])
    middle, fastest = made.data["effects"][0]["contrasts"]
    assert 0.5 < middle["ahead"] < fastest["ahead"]
    assert "The best median of generations to solve is 10.5, by elitism=3." in made.sentences


def test_a_secondary_measure_establishes_nothing_until_it_is_made_the_main_one():
    scores = np.random.default_rng(0).normal([[-5.5], [-1.25]], 1, (2, SEEDS))
    made = MadeUp({"elitism": [18, 2]}, times(10) * 2, scores)
    difference = made.arms[1].difference.unseen_score
    assert (difference.secondary, difference.established) == (True, False)
    assert difference.value == pytest.approx(np.median(scores[1]) - np.median(scores[0]))
    assert "elitism=2 is not established to differ from elitism=18 in generations" in made.sentences
    assert not conclusions.is_open(made.analysis)  # more seeds would tie too
    [table] = secondary_tables(made.analysis)
    assert [row[1] for row in table.rows] == ["has a higher unseen score"]

    made = MadeUp({"elitism": [18, 2]}, times(10) * 2, scores, measure="unseen_score")
    assert made.arms[1].difference.unseen_score.established
    assert "elitism=2 has a higher unseen score than elitism=18" in made.sentences
    assert made.table.rows[1][-1] == "< 0.001"


@pytest.mark.parametrize(
    ("grid", "solved", "measure", "reason"),
    [
        ({"pop_size": [30, 40]}, times(9, 9), "networks_to_solve", "differ in size."),
        ({"elitism": [18, 2], "networks": 900}, times(9, 9), "networks_to_solve", ""),
        ({"generations": [5, 50]}, [[3, None] * 10, [9] * 20], "unseen_score", "networks=N."),
        ({"elitism": [18, 2]}, [[None] * SEEDS] * 2, "unseen_score", "because no run solved."),
        ({"scenarios.0.gaps": [[25], [99]]}, times(9, 9), "unseen_score", "between these arms."),
    ],
)
def test_the_default_measure_is_one_that_the_arms_share(grid, solved, measure, reason):
    made = MadeUp(grid, solved)
    assert made.data["measure"] == measure
    assert reason in made.sentences


def test_rounding_never_changes_a_verdict():
    assert [cells.p_value(p) for p in (0.0499, 0.05, 0.0004)] == ["0.049", "0.05", "< 0.001"]
    assert [cells._percent(end) for end in (0.5004, 0.5, 0.497, 0.52)] == [
        "50.1",
        "50",
        "49.7",
        "52",
    ]
