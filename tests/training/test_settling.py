from pathlib import Path

import numpy as np
import pytest

from harness import Task, ablate, prove, train
from harness.core.results import Best, Merit
from harness.core.rollouts import Rollouts
from harness.core.scoring import Scorer
from harness.games.flappy import fitness
from harness.training.settling import Settled
from tests.support import reference, results_of, rows, write

THREE = [{"gaps": [25, top, 25]} for top in (25, 105, 185)]


def study(out, settings, experiment="paper", **options):
    grid = {"generations": 12, "pop_size": 30, **settings}
    return ablate(
        experiment=experiment, grid=grid, **{"seeds": 3, "proofs": 0, "out": out, **options}
    )


def champions(out):
    return [Path(out, row["folder"], "champion.json").read_bytes() for row in rows(out)]


@pytest.mark.parametrize(
    "settings",
    [
        {"elitism": [18, 2], "generations": 20},
        {"optimiser": ["neat", "random", "cma"], "networks": 300},
        {"combine": ["mean", "min"], "breeding": 0.92},
        {"fitness": [f"{fitness.__name__}:{name}" for name in ("pipes", "survival", "tutorial")]},
        {"elitism": [18, 2], "scenarios": [[THREE[2]]], "goal": [THREE]},
    ],
)
def test_ending_early_changes_no_compared_measure_and_no_champion(settings):
    early = study("early", settings, proofs=1)
    full = study("full", settings, proofs=1, full=True)
    assert sum(row["generations"] for row in early.rows) < sum(r["generations"] for r in full.rows)
    assert champions("early") == champions("full")
    assert early.analysis.as_data() == full.analysis.as_data()
    for ours, theirs in zip(early.as_data()["arms"], full.as_data()["arms"], strict=True):
        for key in ("measures", "difference"):
            assert (ours[key] or {}) | {"species": 0} == (theirs[key] or {}) | {"species": 0}


@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        ("paper", {"fitness": "mine.py"}),
        ("paper", {"combine": "mine.py"}),
        ("paper", {"champion": "validation", "validation_draws": 1}),
        ("paper", {"scenarios": [[{"pipes": 1}]]}),
        ("paper", {"fitness.beta": 0}),  # dying on the very last frame then pays as much
        ("paper", {"stop_when_passing": 30}),
    ],
)
def test_a_run_goes_on_where_a_later_network_could_matter(experiment, settings):
    write(
        "mine.py", "def fitness(o): return o.frames\ndef combine(g, _): return [m.mean for m in g]"
    )
    [row] = study("out", {"generations": 4, **settings}, experiment, seeds=1).rows
    assert row["solved_generation"] < row["generations"] == 4


def test_a_study_that_ended_early_goes_on_to_the_full_runs_that_train_makes():
    [row] = study("out", {}, seeds=1).rows
    assert (row["generations"], row["stop"]) == (row["solved_generation"], "settled")
    assert study("out", {"generations": 15}, seeds=1).rows[0]["generations"] == row["generations"]
    study("out", {"generations": 15}, seeds=1, full=True)
    train(seed=0, generations=15, out="alone")
    assert results_of("alone") == results_of("out/1-paper/seed-0")


def test_species_are_counted_over_the_same_span_in_every_arm():
    settings = {"champion": ["fittest", "validation"], "compatibility_threshold": 2.0}
    found = study("out", settings, seeds="5..5")
    assert [row["stop"] for row in found.rows] == ["settled", "generations"]
    ended, whole = (arm.measures["species"].value for arm in found.arms)
    assert 1 < ended == whole != found.rows[1]["species"]


@pytest.mark.parametrize("until", ["point", "behind"])
def test_no_real_death_is_fitter_than_the_games_best_failures(until):
    generator = np.random.default_rng(0)
    task = Task(settings={"scenarios": [{"gaps": [60, 150, 60], "until": until}]})
    scenario = task.game.scenario({"gaps": [60, 150, 60], "until": until}, "")

    def bird(margin, lapse):
        return lambda seen: [(seen[0] > seen[1] - margin) != (generator.random() < lapse)]

    outcomes = [task.play(bird(m, lapse))[0] for m in range(25, 60) for lapse in (0, 0.03, 0.2)]
    passes = [outcome for outcome in outcomes if outcome.passed]
    failures = task.game.best_failures(scenario, passes[0])
    for function, names in [
        (fitness.paper, ["alpha", "beta", "gamma"]),
        (fitness.authors_code, ["alpha", "beta", "gamma"]),
        (fitness.survival, ["gamma"]),
        (fitness.tutorial, ["frame", "pipe", "crash"]),
        (fitness.pipes, []),
    ]:
        for _ in range(20):
            weights = dict(zip(names, generator.normal(0, 2, len(names)), strict=True))
            bound = max(function(failure, **weights) for failure in failures)
            assert all(
                function(outcome, **weights) <= bound for outcome in outcomes if outcome.died
            )
            assert len({function(outcome, **weights) for outcome in passes}) == 1


def test_a_solver_that_fails_a_training_scenario_can_still_be_outdone():
    """It has passed the goal, which need not be what it trains on."""
    bird = reference("printed")
    scorer = Scorer(Rollouts(bird.game), fitness.pipes)
    champion = Best(bird.policy, generation=1, fitness=0, merit=Merit(solves=True, value=0))
    passed = bird.game.scenario({"gaps": [25]}, "")
    failed = bird.game.scenario({"gaps": [*prove(bird).killer, 25]}, "")
    assert Settled(scorer, [passed])(champion)
    assert not Settled(scorer, [passed, failed])(champion)
