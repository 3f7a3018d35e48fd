import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import champion_file, cli_json, command, quick_run, results_of, write


def test_train_draws_a_seed_records_it_and_becomes_the_latest_champion():
    run = cli_json("train", "--generations", 3, "--set", "sensors=offset,speed,distance")
    folder = Path(run["run_dir"])
    assert yaml.safe_load((folder / "experiment.yaml").read_text())["seed"] == run["seed"]
    assert {"champion", "best_fitness", "solved_generation"} <= set(run)
    assert len(list(folder.glob("*.png"))) == 4
    quick_run("again", folder / "experiment.yaml", seed=run["seed"], generations=3)
    assert results_of("again") == results_of(folder)

    scored = cli_json("evaluate", "--episodes", 2, "--pipes", 5)
    assert scored["sensors"] == ["offset", "speed", "distance"]
    assert scored["mean_score"] == sum(each["score"] for each in scored["episodes"]) / 2
    assert {"score", "frames", "died"} <= set(scored["episodes"][0])


def test_a_print_in_a_fitness_function_does_not_spoil_the_json():
    write("loud.py", "def fitness(outcome):\n    print('hello')\n    return 2.5\n")
    assert cli_json("train", "--fitness", "loud:fitness", "--generations", 1)["best_fitness"] == 2.5


def test_a_run_says_why_it_ended_and_quotes_its_commands():
    output = command("train", "--generations", 1, "--out", "my [red] run").stdout
    assert re.search("Ended +ran all 1 generations", output)
    assert "flappy-neat watch 'my [red] run'" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "gone.yaml"], "gone.yaml"),
        (["train", "--set", "elitism"], "KEY=VALUE"),
        (["train", "--seed", "1", "--set", "seed=2"], "keep one"),
        (["evaluate", champion_file("printed"), "--gaps", "25,x"], "--gaps"),
        (["reproduce", "--seeds", "0"], "--seeds"),
        (["report", "."], "not a run folder"),
    ],
)
def test_bad_input_exits_2_with_one_line(arguments, message):
    result = command(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import harness.cli", {"numba", "numpy", "pydantic", "neat", "matplotlib"}),
        ("import harness; harness.train(generations=1)", {"pygame", "torch", "scipy.stats"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(code, unwanted):
    listing = f"{code}; import json, sys; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", listing]))
    assert not unwanted & set(loaded)
