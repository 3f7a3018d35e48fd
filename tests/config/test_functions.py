from pathlib import Path

import pytest

from harness import InputError, evaluate, report, train
from harness.runs.formats import read_history
from tests.support import become_someone_else, quick_run, results_of, write

BONUS = "def fitness(outcome, bonus=0.0):\n    return outcome.pipes + bonus\n"


@pytest.mark.parametrize("name", ["mine:fitness", "mine.py:fitness", "mine.py", "./mine.py"])
def test_a_users_function_and_its_parameters(name):
    write("mine.py", BONUS)
    assert quick_run("run", fitness=name, **{"fitness.bonus": 4}).best_fitness == 7
    assert Path("run/mine.py").read_text() == BONUS


def test_a_file_can_import_its_neighbours():
    write("lab/neighbourly_constant.py", "VALUE = 6")
    write("lab/mine.py", "from neighbourly_constant import VALUE\ndef fitness(o): return VALUE")
    assert quick_run("run", fitness="lab/mine.py").best_fitness == 6


def test_scenarios_count_by_their_weights():
    write("mine.py", "def fitness(outcome): return outcome.pipes")
    scenarios = [{"gaps": [25], "weight": 3}, {"gaps": [25] * 5}]
    quick_run("run", fitness="mine.py", scenarios=scenarios)
    assert read_history(Path("run"))[0].mean_fitness == (3 * 1 + 1 * 5) / 4


def test_a_run_can_be_repeated_from_its_folder_alone():
    path = write("lab/mine.py", "def fitness(outcome): return outcome.frames")
    quick_run("first", fitness="lab/mine.py")
    path.unlink()
    quick_run("second", "first/experiment.yaml")
    assert results_of("first") == results_of("second")


@pytest.mark.parametrize(
    "result", ["float('nan')", "float('inf')", "1e308", "None", "'1'", "1 / 0"]
)
def test_a_result_that_is_no_finite_number_stops_the_run_and_frees_the_folder(result):
    write("mine.py", f"def broken(outcome): return {result}")
    with pytest.raises(InputError, match=r"mine\.py:broken (returned|raised)"):
        quick_run("run", fitness="mine.py:broken")
    assert quick_run("run").generations == 8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fitness": "mine.py:fitnes"}, "did you mean 'fitness'"),
        ({"fitness": "absent:f"}, "No module named 'absent'"),
        ({"fitness": "gone.py"}, "cannot read gone.py"),
        ({"fitness": "mine"}, "write module:function"),
        ({"fitness.gama": 0}, "did you mean 'gamma'"),
        ({"fitness.gamma": "0,08"}, "give a finite number"),
    ],
)
def test_a_bad_function_is_refused_before_a_folder_is_made(settings, message):
    write("mine.py", BONUS)
    with pytest.raises(InputError, match=message):
        train(settings=settings)
    assert not Path("runs").exists()


def test_opening_someone_elses_run_never_runs_their_code():
    write("theirs.py", "open('ran', 'w').close()\n" + BONUS)
    quick_run("run", fitness="theirs.py", generations=2)
    Path("ran").unlink()
    become_someone_else()
    evaluate("run")
    report("run")
    for options in ({}, {"settings": {"fitness.bonus": 1}}):
        with pytest.raises(InputError, match=r"not named.*--set fitness=theirs\.py:fitness"):
            train(out="run", resume=True, **options)
    assert not Path("ran").exists()
    assert train(out="run", resume=True, fitness="run/theirs.py", generations=3).generations == 3
    assert train(out="run", resume=True, generations=4).generations == 4
