"""Playing again shows whether the data that a user's function reads has changed."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness import InputError, Task, ablate, train, tune
from harness.runs.formats import read_history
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
    with pytest.raises(InputError, match="does not repeat"):
        train(fitness="f.py", generations=4, out="run", resume=True)
    with pytest.raises(InputError, match="does not repeat"):
        study(2)
    assert snapshot(".") == before
    weight(1)
    assert train(fitness="f.py", generations=4, out="run", resume=True).generations == 4
    assert all(row["best_fitness"] > 0 for row in study(2).rows)


@pytest.mark.parametrize("reader", READERS)
def test_an_edit_during_a_study_stops_it_until_the_file_is_put_back(reader):
    write("f.py", READERS[reader])
    weight(1)
    with pytest.raises(InputError, match="repeat"):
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
    with pytest.raises(InputError, match=r"^out does not repeat"):
        tune(trials=2, **options)
    assert snapshot("out") == before


def test_an_edit_during_a_run_reaches_no_result():
    write("f.py", READERS["in a call"])
    weight(1)
    options = {"fitness": "f.py", "seed": 0, "generations": 4}
    with pytest.raises(InputError, match="no longer repeats"):
        train(out="run", on_generation=lambda *_: weight(-1), **options)
    weight(1)
    train(out="run", resume=True, **options)
    train(out="whole", **options)
    assert results_of("run") == results_of("whole")


@pytest.mark.parametrize("reader", READERS)
def test_an_edit_that_is_undone_during_a_study_is_seen_too(reader):
    write("f.py", READERS[reader])
    weight(1)
    seen = set()

    def edit(done, _):
        if done not in seen:  # progress is also reported while a run is reading the file
            weight(-1 if done == 1 else 1)
        seen.add(done)

    with pytest.raises(InputError, match="seed-1 does not repeat"):
        study(3, progress=edit)
    study(3)
    assert [float(row["best_fitness"]) > 0 for row in rows("out")] == [True] * 3
    assert [path.name for path in Path("out").glob("*/*aside*")] == ["seed-1-set-aside-1"]


def test_a_database_is_data_too():
    def store(value):
        with closing(sqlite3.connect("w.db", isolation_level=None)) as database:
            database.execute(f"pragma user_version = {value}")

    reading = "sqlite3.connect('w.db').execute('pragma user_version').fetchone()[0]"
    write("f.py", f"import sqlite3\nW = {reading}\ndef fitness(o): return W * o.frames")
    store(1)
    train(fitness="f.py", generations=1, out="run")
    store(2)
    with pytest.raises(InputError, match="does not repeat"):
        train(generations=2, out="run", resume=True)


@pytest.mark.parametrize("noise", ["0", "random.random() / 9"])
def test_a_long_run_is_checked_by_its_last_generation(noise, monkeypatch):
    monkeypatch.setattr("harness.training.resuming.REPLAY_SECONDS", 0)
    late = "json.load(open('w.json'))['w'] if o.frames > 400 else 0"
    write("f.py", f"import json, random\ndef fitness(o): return o.frames + {noise} + ({late})")
    weight(1)
    settings = {"scenarios": [{"pipes": 9, "seed": 1}], "elitism": 2}
    options = {"fitness": "f.py", "settings": settings, "seed": 4}
    history = train(generations=12, out="run", **options).history
    assert history[0].best_fitness < 400 < history[-1].best_fitness
    weight(2)
    with pytest.raises(InputError, match="does not repeat"):
        train(generations=13, out="run", resume=True)
    weight(1)
    resumed = train(generations=13, out="run", resume=True)
    assert resumed.history == train(generations=13, **options).history


def test_a_project_can_be_moved_and_then_its_own_copy_counts():
    write("old/f.py", READERS["beside it"])
    write("old/w.json", '{"w": 1}')
    train(fitness="old/f.py", generations=1, out="old/run")
    shutil.copytree("old", "new")
    write("old/w.json", '{"w": 22}')
    train(fitness="new/f.py", generations=2, out="new/run", resume=True)
    with pytest.raises(InputError, match="does not repeat"):
        train(fitness="old/f.py", generations=2, out="old/run", resume=True)


def test_a_module_with_a_computed_name_counts_as_data():
    write("h1.py", "VALUE = 1")
    write("f.py", "def fitness(o): return __import__(f'h{o.pipes - 2}').VALUE")
    assert train(fitness="f.py", generations=1, out="run").best_fitness == 1
    write("h1.py", "VALUE = 2")
    with pytest.raises(InputError, match="does not repeat"):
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


def test_a_saved_experiment_finds_the_data_beside_the_original_code():
    write("lab/f.py", READERS["beside it"])
    write("lab/w.json", '{"w": -3}')
    train(fitness="lab/f.py", seed=0, generations=2, out="run")
    space = {"fitness": "lab/f.py", "elitism": "1..9", "generations": 1}
    tune(space=space, trials=1, seeds="9..9", confirm=1, out="tuned")
    assert train("run/experiment.yaml").history == read_history(Path("run"))
    assert train("tuned/tuned.yaml").best_fitness < 0
