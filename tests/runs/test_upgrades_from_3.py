"""The folders in data/format-3 were written by release 0.3.0, and have lost only their figures."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from harness import InputError, ablate, evaluate, report, train, tune
from harness.config.loading import load_experiment
from tests.support import DATA, results_of, rows, write

GAME = {"env": "lab/steer.py:Steer", "pop_size": 4, "validation_draws": 1}


@pytest.fixture(autouse=True)
def _the_folders():
    shutil.copytree(DATA / "format-3", ".", dirs_exist_ok=True)


def test_a_run_of_an_own_game_opens_and_goes_on_once_that_is_named():
    assert "code that you have not named" in report("game-run").read_text()
    named = evaluate("game-run", env=GAME["env"])
    assert (evaluate("game-run").episodes, evaluate("game-run").notes) == (named.episodes, [])
    train(out="game-run", resume=True, generations=5)
    train("gymnasium", settings=GAME, seed=0, generations=5, out="whole")
    assert results_of("game-run") == results_of("whole")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("limits.py", "STEPS = 5 # edited", r"the code in limits\.py has changed"),
        ("width.txt", "5", "does not repeat"),
    ],
)
def test_it_is_still_held_to_its_code_and_its_data(file, text, message):
    write(Path("lab", file), text)
    with pytest.raises(InputError, match=message):
        train(out="game-run", resume=True, generations=5, settings={"env": GAME["env"]})
    with pytest.raises(InputError, match=message):
        ablate("gymnasium", grid=GAME | {"elitism": [1, 2], "generations": 2}, out="game-study")


@pytest.mark.parametrize(
    ("folder", "files", "grid"),
    [
        ("game-study", ["gymnasium"], GAME | {"elitism": [1, 2]}),
        ("fitness-study", [], {"fitness": "lab/long.py", "pop_size": 4, "elitism": 1}),
    ],
)
def test_a_study_with_own_code_opens_and_extends(folder, files, grid):
    assert "Conclusion" in report(folder).read_text()
    for out in (folder, "new"):
        ablate(*files, grid=grid | {"generations": 2}, seeds=2, proofs=int(bool(files)), out=out)
    assert rows(folder) == rows("new")
    assert not list(Path(folder).glob("*/*set-aside*"))


def test_a_tuning_of_an_own_game_goes_on():
    space = GAME | {"elitism": "1..2", "generations": 1}
    for out in ("game-tuning", "new"):
        tune("gymnasium", space=space, trials=2, seeds="9..9", confirm=1, out=out)
    assert rows("game-tuning/trials.csv") == rows("new/trials.csv")


def test_what_was_solved_under_the_old_meaning_is_judged_again():
    car = {"env": "MountainCar-v0", "env_options.max_episode_steps": 20, "validation_draws": 1}
    assert rows("car-study")[0]["solved_generation"] == "1"
    assert "passes all 3 training scenarios" in report("car-run").read_text()
    resumed = train(out="car-run", resume=True)
    assert (resumed.solved_generation, resumed.generations) == (None, 3)
    for out in ("car-study", "new"):
        ablate("car.ini", grid=car | {"generations": 2}, seeds=2, out=out)
    assert rows("car-study") == rows("new")
    assert [row["solved_generation"] for row in rows("new")] == ["", ""]
    assert not list(Path("car-study").glob("*/*set-aside*"))


def test_an_experiment_file_with_a_retired_key_and_a_moved_function_loads_as_before():
    old = "harness.games.pong.fitness:minimal"
    path = write("old.yaml", f"extends: pong-minimal\nfitness: {old}\nunused: [validation_draws]")
    loaded = load_experiment(path)
    assert loaded == replace(load_experiment("pong-minimal"), name="old")
