import itertools
import math
import os
import sys
from pathlib import Path

import neat
import pytest

from harness import Champion, InputError, report, train, tune
from harness.optional.tuning.objective import Objective
from harness.optional.tuning.search import Tuner
from harness.optional.tuning.trials import Trial
from tests.support import (
    cli_json,
    rows,
    write,
)

SPACE = {
    "elitism": "1..18",
    "node_add_prob": "0..1",
    "course": ["authors", "stock"],
    "generations": 6,
}


SMALL = {"space": SPACE, "seeds": "1000..1001", "confirm": 2}


def test_the_best_trial_is_written_out_and_tested_on_fresh_seeds():
    options = ["--set", "elitism=1..18", "--set", "node_add_prob=0..1", "--set", "generations=10"]
    found = cli_json(
        "tune", *options, "--trials", 8, "--seeds", "1002..1005", "--confirm", 2, "--out", "out"
    )
    trials = rows("out/trials.csv")
    best = max(
        trials, key=lambda trial: (float(trial["ahead"]), -float(trial["median_networks"] or "inf"))
    )
    assert {key: str(value) for key, value in found["best"].items()} == {
        key: best[key] for key in ("elitism", "node_add_prob")
    }
    assert 0 < found["best"]["node_add_prob"] < 1
    kinds = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    config = neat.Config(neat.DefaultGenome, *kinds, "out/tuned.ini")
    assert config.reproduction_config.elitism == found["best"]["elitism"]

    def histories(experiment):
        for seed in range(1002, 1006):
            run = train(experiment, seed=seed, generations=10, save=False)
            yield run.history[: run.solved_generation]

    def cost(history):
        return (
            history[-1].played if history[-1].solvers and history[-1].played <= limit else math.inf
        )

    limit = max(history[-1].played for history in histories("paper"))
    pairs = itertools.product(map(cost, histories("out/tuned.yaml")), map(cost, histories("paper")))
    wins = [(ours < theirs) + (ours == theirs) / 2 for ours, theirs in pairs]
    assert float(best["ahead"]) == sum(wins) / 16 > min(float(trial["ahead"]) for trial in trials)
    assert found["axis"] == "networks"
    assert Champion.load("out") == Champion.load(Path(found["out"], "2-tuned"))
    assert [(row["arm"], row["seed"]) for row in rows(found["out"])] == [
        (arm, seed) for arm in ("original", "tuned") for seed in "01"
    ]
    assert sum(found["importances"].values()) == pytest.approx(1)
    assert "Which settings mattered" in report("out").read_text()


def test_the_best_trial_is_the_one_most_often_ahead_and_of_equals_the_quickest():
    steady = Trial(point={}, ahead=0.4, results=[180, 181, 182])
    lucky = Trial(point={}, ahead=0.6, results=[50, 300, None])
    quicker = Trial(point={}, ahead=0.6, results=[50, 290, None])
    tuner = Tuner(None, Objective("networks", {}), range(3), seed=0)
    assert (tuner.best([steady, lucky]), tuner.best([steady, lucky, quicker])) == (1, 2)


def test_it_repeats_on_any_number_of_cores_and_goes_on_after_a_stop():
    def interrupt(done, _):
        if done > 2 * 9:
            raise KeyboardInterrupt

    tune(trials=14, jobs=1, out="whole", **SMALL)
    tune(trials=6, out="broken", **SMALL)
    with pytest.raises(KeyboardInterrupt):
        tune(trials=14, out="broken", progress=interrupt, **SMALL)
    seen = []
    tune(trials=14, jobs=3, out="broken", progress=lambda done, _: seen.append(done), **SMALL)
    assert seen[0] == 2 * 8
    assert rows("broken/trials.csv") == rows("whole/trials.csv")
    tune(trials=1, seed=1, out="other", **SMALL)
    assert rows("other/trials.csv")[0] != rows("whole/trials.csv")[0]
    with pytest.raises(InputError, match="--seed was 0"):
        tune(seed=1, out="whole", **SMALL)


def test_the_score_is_maximised_and_a_refused_trial_is_never_best():
    space = {"pop_size": [10, 30], "elitism": [2, 18], "generations": 8}
    found = tune(space=space, objective="score", trials=8, seeds="1000..1001", confirm=1, out="out")
    assert any("above pop_size" in (trial.error or "") for trial in found.trials)
    best = max(
        rows("out/trials.csv"),
        key=lambda trial: (trial["ahead"], float(trial["median_score"] or 0)),
    )
    assert (float(best["median_score"]) > 0, str(found.best["pop_size"])) == (
        True,
        best["pop_size"],
    )
    refused = sum(bool(trial.error) for trial in found.trials)
    assert found.tables()[0].notes[1].startswith(f"{refused} of the trials were refused")
    assert found.as_data()["measure"] == "unseen_score"


def test_the_page_is_of_the_settings_in_the_tuned_file_whatever_the_folders_dates():
    for trials in (1, 8):
        found = tune(trials=trials, out="out", **SMALL | {"seeds": "1002..1003"})
    others = [folder for folder in Path("out").glob("trial-*/") if folder != found.folder]
    os.utime(others[0], (2**31, 2**31))
    opening = report("out").read_text().split("<p>")[1]
    assert opening.startswith("The search ran 8 trials for the fewest networks played to solve,")
    assert f"elitism={found.best['elitism']}," in opening
    assert "tuned.ini" in opening


def test_a_key_applies_to_the_trials_that_use_it():
    space = {"optimiser": ["random", "neat"], "elitism": "1..9", "generations": 2}
    found = tune(space=space, trials=4, seeds="9..9", confirm=1, seed=1)
    assert {trial.point["optimiser"] for trial in found.trials} == {0, 1}
    assert [trial.error for trial in found.trials] == [None] * 4


def test_stock_neat_python_loads_a_tuned_activation_that_the_ini_did_not_list():
    space = {"activation_default": ["tanh", "relu"], "generations": 5}
    best = tune(space=space, trials=1, seeds="9..9", confirm=1, out="out").best
    kinds = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    config = neat.Config(neat.DefaultGenome, *kinds, "out/tuned.ini")
    assert config.genome_config.activation_default == best["activation_default"]
    as_asked = train(settings=best, generations=5, seed=0, save=False)
    assert train("out/tuned.yaml", seed=0, save=False).history == as_asked.history


@pytest.mark.parametrize("optimiser", ["neat", "cma"])
def test_there_is_a_default_space(optimiser):
    space = {"optimiser": optimiser, "generations": 1}
    assert len(tune(space=space, trials=1, seeds=1, confirm="1..1").best) >= 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": {"elitism": "9..1"}}, "lower end first"),
        ({"space": {"conn_add_prob": "0..7"}}, "less than or equal to 1"),
        ({"space": {"elitsm": "1..2"}}, "did you mean 'elitism'"),
        ({"space": {"activation_default": "relu", "activation_mutate_rate": 0.1}}, "add it to"),
        (
            {"space": {"optimiser": "random", "elitism": "1..9"}},
            "elitism has no effect, as random does not use it",
        ),
        ({"seeds": 10, "confirm": "9..20"}, "share no seed"),
        ({"space": {"scenarios.0.gaps": [[1], [2]]}, "objective": "networks"}, "what counts as"),
        ({"objective": "speed"}, "unknown objective"),
        ({"out": "."}, "never overwritten"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(options, message):
    write("precious", "")
    with pytest.raises(InputError, match=message):
        tune(**options)
    assert [path.name for path in Path().iterdir()] == ["precious"]


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(InputError, match=r"pip install .*\[tune\]"):
        tune()


def test_tune_takes_an_ini_too():
    space = {"elitism": [3, 4], "generations": 1}
    found = tune("low-elitism.ini", space=space, trials=1, seeds="9..9", confirm=1)
    assert found.study.design.arms[0].experiment.ini["elitism"] == 2
