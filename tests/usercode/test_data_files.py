"""The files that a user's code reads are part of the run."""

import shutil
from pathlib import Path

import pytest

from harness import InputError, Task, ablate, train, tune
from tests.support import DATA, results_of, rows, snapshot, write

READERS = {
    "on loading": (DATA / "faults" / "reads_data.py").read_text(),
    "in a call": "import json\ndef fitness(o): return json.load(open('w.json'))['w'] * o.frames",
    "beside it": """
import json, pathlib
def fitness(o):
    return json.loads(pathlib.Path(__file__).with_name("w.json").read_text())["w"] * o.frames
""",
}


def weight(value):
    write("w.json", f'{{"w": {value}}}')


def study(seeds, **options):
    grid = {"fitness": "f.py", "generations": 2}
    return ablate(grid=grid, seeds=seeds, proofs=0, jobs=1, out="out", **options)


@pytest.mark.parametrize("reader", READERS)
def test_a_run_and_a_study_go_on_only_with_the_same_data(reader):
    write("f.py", READERS[reader])
    weight(1)
    train(fitness="f.py", seed=0, generations=2, out="run")
    study(1)
    weight(-1)
    before = snapshot(".")
    with pytest.raises(InputError, match=r"was not run with this \S*w\.json"):
        train(fitness="f.py", generations=4, out="run", resume=True)
    with pytest.raises(InputError, match=r"was not run with this \S*w\.json"):
        study(2)
    assert snapshot(".") == before
    weight(1)
    assert train(fitness="f.py", generations=4, out="run", resume=True).generations == 4
    assert all(row["best_fitness"] > 0 for row in study(2).rows)


@pytest.mark.parametrize("reader", READERS)
def test_an_edit_during_a_study_stops_it_until_the_file_is_put_back(reader):
    write("f.py", READERS[reader])
    weight(1)
    with pytest.raises(InputError, match=r"w\.json"):
        study(3, progress=lambda done, _: done == 1 and weight(-1))
    weight(1)
    study(3)
    assert [float(row["best_fitness"]) > 0 for row in rows("out")] == [True] * 3


def test_a_tuning_goes_on_only_with_the_same_data():
    write("f.py", READERS["in a call"])
    weight(1)
    space = {"fitness": "f.py", "elitism": "1..9", "generations": 1}
    options = {"space": space, "seeds": "9..9", "confirm": 1, "out": "out"}
    tune(trials=1, **options)
    weight(-1)
    before = snapshot("out")
    with pytest.raises(InputError, match=r"^out was not run with this w\.json"):
        tune(trials=2, **options)
    assert snapshot("out") == before


def test_an_edit_during_a_run_reaches_no_result():
    write("f.py", READERS["in a call"])
    weight(1)
    options = {"fitness": "f.py", "seed": 0, "generations": 4}
    with pytest.raises(InputError, match=r"w\.json, which the code reads, is not what it was"):
        train(out="run", on_generation=lambda *_: weight(-1), **options)
    weight(1)
    train(out="run", resume=True, **options)
    train(out="whole", **options)
    assert results_of("run") == results_of("whole")


@pytest.mark.parametrize(
    "source",
    [
        "import glob\nW = [open(name).read() for name in glob.glob('*.dat')]",
        "try: open('new.dat')\nexcept OSError: pass",
    ],
)
def test_a_file_that_was_not_there_before_is_a_change(source):
    write("f.py", source + "\ndef fitness(o): return o.frames")
    train(fitness="f.py", generations=1, out="run")
    write("new.dat", "1")
    with pytest.raises(InputError, match=r"new\.dat"):
        train(fitness="f.py", generations=2, out="run", resume=True)


def test_a_project_can_be_moved_and_then_its_own_copy_counts():
    write("old/f.py", READERS["beside it"])
    write("old/w.json", '{"w": 1}')
    train(fitness="old/f.py", generations=1, out="old/run")
    shutil.copytree("old", "new")
    write("old/w.json", '{"w": 22}')
    train(fitness="new/f.py", generations=2, out="new/run", resume=True)
    with pytest.raises(InputError, match=r"old.w\.json"):
        train(fitness="old/f.py", generations=2, out="old/run", resume=True)


def test_logs_scratch_files_warnings_and_libraries_are_not_data(monkeypatch):
    write("site-packages/a_library.py", "open('log.txt').close()")
    write("log.txt", "")
    monkeypatch.syspath_prepend(Path("site-packages").absolute())
    source = """
import tempfile, warnings, pathlib
import a_library
def fitness(o):
    with open("log.txt", "a+") as log:
        log.write("x")
    with tempfile.TemporaryDirectory() as folder:
        (scratch := pathlib.Path(folder, "a")).write_text(str(len(o.trace)))
        warnings.formatwarning("", Warning, "log.txt", 1)
        return int(scratch.read_text())
"""
    write("f.py", source)
    options = {"fitness": "f.py", "settings": {"pop_size": 4, "elitism": 1}, "out": "run"}
    train(generations=1, **options)
    assert train(generations=2, resume=True, **options).generations == 2


def test_a_module_with_a_computed_name_counts_as_a_file_that_was_read():
    write("h1.py", "VALUE = 1")
    write("f.py", "def fitness(o): return __import__(f'h{o.pipes - 2}').VALUE")
    assert train(fitness="f.py", generations=1, out="run").best_fitness == 1
    write("h1.py", "VALUE = 2")
    with pytest.raises(InputError, match=r"h1\.py"):
        train(fitness="f.py", generations=2, out="run", resume=True)


def test_the_users_own_loop_may_change_its_data():
    write("f.py", READERS["in a call"])
    task = Task(fitness="f.py")
    found = []
    for value in (1, -1):
        weight(value)
        found.append(task.fitness(lambda _: 0))
    assert found[0] == -found[1] > 0
    assert not Path("runs").exists()


def test_a_file_that_the_code_keeps_up_itself_stops_nothing():
    source = """
import json, os
def fitness(o):
    seen = json.load(open("seen.json")) if os.path.exists("seen.json") else 0
    with open("seen.json", "w") as file:
        json.dump(seen + 1, file)
    return o.frames
"""
    write("f.py", source)
    study(2)
    assert not study(3).record.failures
    for generations in (1, 2):
        train(fitness="f.py", seed=0, generations=generations, out="run", resume=True)
    assert len(rows("run/history.csv")) == 2


def test_the_saved_code_finds_the_small_files_that_were_beside_it():
    write("lab/f.py", READERS["beside it"])
    write("lab/w.json", '{"w": -3}')
    train(fitness="lab/f.py", seed=0, generations=2, out="run")
    space = {"fitness": "lab/f.py", "elitism": "1..9", "generations": 1}
    tune(space=space, trials=1, seeds="9..9", confirm=1, out="tuned")
    shutil.rmtree("lab")
    train("run/experiment.yaml", out="again")
    assert results_of("again") == results_of("run")
    assert train("tuned/tuned.yaml").best_fitness < 0
