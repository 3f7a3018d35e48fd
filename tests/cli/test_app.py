import json
import os
import pickle
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from tests.support import (
    COMMAND,
    DATA,
    PAPER_INI,
    assert_one_message,
    champion_file,
    cli_json,
    command,
    quick_run,
    results_of,
    write,
)

BIRD = champion_file("immortal")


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
    assert scored["mean_score"] == sum(episode["score"] for episode in scored["episodes"]) / 2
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


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_stdout_is_one_message():
    with Path("/dev/full").open("w") as full:
        arguments = [*COMMAND, "evaluate", BIRD, "--gaps", "25"]
        result = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert_one_message(result, 1, "No space left")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_paths_that_are_not_utf8_work():
    odd = os.fsdecode(b"caf\xe9")
    write(f"{odd}.py", "def fitness(outcome): return outcome.frames")
    write(f"{odd}.ini", PAPER_INI)
    write(f"{odd}.yaml", "extends: paper\ngenerations: 2")
    for arguments in (
        (
            "train",
            f"{odd}.yaml",
            "--fitness",
            f"{odd}.py",
            "--neat-config",
            f"{odd}.ini",
            "--out",
            odd,
        ),
        ("train", f"{odd}.yaml", "--fitness", f"{odd}.py", "--resume", "--generations", 3),
        ("evaluate",),
        ("ablate", f"{odd}.yaml", f"{odd}.ini", "--seeds", 1, "--proofs", 0, "--out", f"{odd}2"),
        ("report", f"{odd}2"),
    ):
        result = command(*arguments)
        assert result.returncode == 0, result.stderr


def test_version():
    assert command("--version").stdout == f"flappy-neat {version('flappy-neat')}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["reproduce", "--seeds", 3],
        ["ablate", "paper.ini", "low-elitism.ini", "--seeds", 7, "--proofs", 0],
    ],
)
def test_a_studys_last_screen_has_its_whole_conclusion(arguments, small_terminal):
    lines = command(*arguments, "--out", "out").stdout.splitlines()
    assert "Conclusion" in lines[-23:]
    assert "Every table and figure: flappy-neat report out" in lines[-5:]
    assert all(len(line) <= 80 for line in lines if not line.startswith("  flappy-neat "))
    known = set(re.findall(r"\w[\w.-]*", Path("out/summary.md").read_text().replace("\\", "")))
    tables = "\n".join(lines[: lines.index("Conclusion")])
    assert set(re.findall(r"\w[\w.-]*", tables)) <= known  # so no word was split


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["ablate", "paper.ini", "low-elitsm.ini"], "did you mean low-elitism.ini?"),
        (["ablate", "paper.ini", "low-elitism"], "did you mean 'low-elitism.ini'?"),
        (["train", "--neat-config", "low-elitism"], "did you mean low-elitism.ini?"),
        (["train", "work/mien.ini"], f"did you mean work{os.sep}mine.ini?"),
        (["train", "evolution"], "is a study; run: flappy-neat ablate evolution"),
        (["train", "pong-small"], "run: flappy-neat ablate pong-small"),
        (["ablate", "paper", "fitness"], "give it alone"),
        (["init", "papre", "here"], "did you mean 'paper'?"),
        (["train", "low-elitism"], "run: flappy-neat train low-elitism.ini"),
        (["train", "work"], f"name a YAML file in it: work{os.sep}mine.yaml"),
        (["train", "winner"], "train paper --from winner"),
        (["train", DATA / "faults" / "homemade.json"], "train paper --from "),
        (["train", "--set", "elitism=2,18"], "'ablate' compares several"),
        (["watch", "paper"], "train one first: flappy-neat train paper"),
        (["evaluate", "work/mine.yaml"], "train one first"),
        (["evaluate", "work"], "name a run's folder"),
        (["evaluate", DATA / "faults" / "homemade.json"], "export_network_json(network"),
    ],
)
def test_a_mistake_is_told_its_remedy(arguments, remedy):
    write("work/mine.ini", PAPER_INI)
    write("work/mine.yaml", "extends: paper")
    write("winner", pickle.dumps({}))
    result = command(*arguments)
    assert (result.returncode, '"format"' in result.stderr) == (2, False)
    assert remedy in result.stderr
