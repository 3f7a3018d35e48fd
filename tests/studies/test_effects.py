"""What a study concludes, from runs that are made up so that the right answer is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness.core.results import Stop
from harness.studies.ablation import design_ablation
from harness.studies.analysis import analyse_ablation, summarise
from harness.studies.findings import Finding, Score
from harness.studies.study import ArmResult
from harness.views.figures.effects import effect_figures
from harness.views.text import conclusions
from harness.views.text.effect_tables import main_tables, secondary_tables

SEEDS = 20


def finding(design, arm, solved=None, score=0.0):
    budget = arm.experiment.plan.generations
    return Finding(
        seed=0,
        planned_generations=budget,
        stop=Stop.GENERATIONS,
        generations=budget,
        played=30 * budget,
        solved_generation=solved,
        solved_played=solved and 30 * solved,
        best_fitness=1,
        species=1,
        scores=[Score(test=design.tests[0], summary={"mean_score": score})],
    )


def analysed(grid, solved=None, scores=None, **options):
    """`solved` and `scores` have a row for each arm, and in it a value for each seed."""
    design = design_ablation(grid=grid, proofs=0, **options)
    shape = np.shape(scores if solved is None else solved)
    solved = np.full(shape, None) if solved is None else solved
    scores = np.zeros(shape) if scores is None else scores
    results = []
    for arm, times, values in zip(design.arms, solved, scores, strict=True):
        runs = [finding(design, arm, t, float(v)) for t, v in zip(times, values, strict=True)]
        results.append(ArmResult(replace(arm, seeds=range(len(runs))), runs, [Path()] * len(runs)))
    return analyse_ablation(design, results, design.tests), results


def sentences(analysis):
    return " ".join(conclusions.findings(analysis, lambda seeds: f"RUN {seeds}"))


def times(*means, seed=0):
    noise = np.random.default_rng(seed).integers(0, 6, (len(means), SEEDS))
    return (np.array(means)[:, None] + noise).tolist()


def test_a_grid_is_read_by_factor_and_only_real_effects_are_established():
    grid = {"elitism": [18, 2], "node_add_prob": [0.7, 0], "conn_add_prob": [0.7, 0]}
    analysis, results = analysed(grid, times(20, 20, 23, 23, 10, 10, 13, 13))
    data = analysis.as_data()
    assert data["measure"] == "generations_to_solve"
    assert [(each["factor"], each["established"]) for each in data["effects"]] == [
        ("elitism", True),
        ("node_add_prob", True),
        ("conn_add_prob", False),
    ]
    assert [each["established"] for each in data["interactions"]] == [False] * 3
    assert "elitism=2 solves sooner than elitism=18" in sentences(analysis)
    assert "node_add_prob=0.7 solves sooner than node_add_prob=0 " in sentences(analysis)
    last = summarise(results, analysis)[-1].difference.generations_to_solve
    assert (last.p < 0.001, last.secondary, last.established) == (True, True, False)
    width, height = effect_figures(analysis)["differences"].get_size_inches()
    assert height / width < 297 / 210


def test_factors_that_only_work_together_interact():
    grid = {"elitism": [18, 2], "node_add_prob": [0.7, 0]}
    analysis, _ = analysed(grid, times(20, 20, 20, 5))
    [interaction] = analysis.as_data()["interactions"]
    assert (interaction["factor"], interaction["established"]) == ("elitism × node_add_prob", True)
    assert "The effect of elitism depends on node_add_prob" in sentences(analysis)
    assert "and 100% with node_add_prob=0." in sentences(analysis)


def test_no_result_depends_on_a_budget_that_no_run_reached():
    found = [
        analysed({"elitism": [18, 2], "generations": budget}, times(12, 10))
        for budget in (30, 100_000)
    ]
    small, large = (
        [analysis.as_data(), summarise(results, analysis)] for analysis, results in found
    )
    assert small == large


def test_one_cut_off_serves_the_whole_study():
    solved = [[3, None] * 10, [2, 40] * 10, [2, 8] * 10, [2, None] * 10]
    analysis, _ = analysed({"generations": [5, 50, 60, 70]}, solved, measure="generations_to_solve")
    assert analysis.main[0].cut_off == 5
    assert len({each.lead for each in analysis.effects[0].contrasts}) == 1
    assert "compared up to 5 generations" in sentences(analysis)
    assert "takes 20 runs that solved later as unsolved" in sentences(analysis)


def test_the_faster_of_two_arms_has_the_larger_lead():
    slow = [*range(10, 25), *[None] * 5]
    analysis, _ = analysed({"elitism": [18, 2, 3]}, [slow, [*range(8, 28)], [*range(1, 21)]])
    middle, fastest = analysis.effects[0].contrasts
    assert 0 < middle.lead.value < fastest.lead.value


def test_a_secondary_measure_is_a_hint_until_it_is_made_the_main_one():
    scores = np.random.default_rng(0).normal([[-5.5], [-1.25]], 1, (2, SEEDS))
    analysis, results = analysed({"elitism": [18, 2]}, times(10) * 2, scores)
    difference = summarise(results, analysis)[1].difference.unseen_score
    assert (difference.secondary, difference.established) == (True, False)
    assert difference.value == pytest.approx(np.median(scores[1]) - np.median(scores[0]))
    assert "elitism=18 and elitism=2 tie in generations to solve" in sentences(analysis)
    assert "as in --measure unseen_score" in sentences(analysis)
    [table] = secondary_tables(analysis)
    assert [row[0] for row in table.rows] == ["Unseen score, pipes"]
    assert [*effect_figures(analysis)] == ["secondary"]
    assert len(effect_figures(analysis)["secondary"].axes) == 1

    analysis, results = analysed(
        {"elitism": [18, 2]}, times(10) * 2, scores, measure="unseen_score"
    )
    assert summarise(results, analysis)[1].difference.unseen_score.established
    assert "elitism=2 has a higher unseen score than elitism=18 (p < 0.001)" in sentences(analysis)
    assert main_tables(analysis)[0].rows[0][-2:] == ["< 0.001", "yes"]


def test_a_hint_is_given_once_and_not_in_generations_that_differ_in_size():
    stalling = [1] * 10 + [None] * 10
    analysis, _ = analysed({"pop_size": [30, 40]}, [stalling * 2, [2] * 40])
    [hint] = [each for each in conclusions.findings(analysis, str) if "hints" in each]
    assert (
        "They suggest that pop_size=40 solves more often than pop_size=30 (p < 0.001). To" in hint
    )


@pytest.mark.parametrize(
    ("grid", "solved", "measure", "reason"),
    [
        ({"pop_size": [30, 40]}, times(9, 9), "networks_to_solve", "."),
        ({"elitism": [18, 2], "networks": 900}, times(9, 9), "networks_to_solve", "."),
        ({"generations": [5, 50]}, [[3, None] * 10, [9] * 20], "unseen_score", "networks=N."),
        ({"elitism": [18, 2]}, [[None] * SEEDS] * 2, "unseen_score", "because no run solved."),
        ({"scenarios.0.gaps": [[25], [99]]}, times(9, 9), "unseen_score", "between these arms."),
    ],
)
def test_the_default_measure_is_one_that_the_arms_share(grid, solved, measure, reason):
    analysis, _ = analysed(grid, solved)
    assert analysis.measure.key == measure
    assert conclusions.findings(analysis, str)[0].endswith(reason)


def test_an_open_question_says_how_many_seeds_would_settle_it():
    analysis, _ = analysed({"elitism": [18, 2]}, times(11, 10, seed=3))
    assert not analysis.effects[0].established
    seeds = int(sentences(analysis).split("RUN ")[1].split()[0])
    assert SEEDS < analysis.open_question.seeds <= seeds < analysis.open_question.seeds + 50
    assert f"about {seeds:,} seeds would settle it" in sentences(analysis)


def test_a_lead_against_the_medians_is_not_explained_by_them():
    ours = [1] * 14 + [11] * 16
    theirs = [2] * 6 + [10] * 10 + [90] * 14
    analysis, _ = analysed({"elitism": [18, 2]}, [theirs, ours])
    assert "of the time, although its median is 11 generations against 10" in sentences(analysis)


def test_the_arms_are_said_to_differ_in_settings_and_not_in_digests():
    varying = {
        "fitness.function": ["a", "b"],
        "fitness.alpha": [1, None],
        "the code in fitness.txt": [None, "e03134e4a507"],
        "the code in helper.py": [None, "346dcc79de72"],
        "scenarios.0.gaps": [[1], [2]],
        "elitism": [18, 2],
    }
    expected = "The arms differ in fitness, your code, scenarios and elitism."
    assert conclusions.what_differs(varying) == expected
