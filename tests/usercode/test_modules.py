import json
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

from harness import InputError, ablate, evaluate, train
from harness.runs.formats import read_run
from tests.support import DATA, command, results_of, rows, snapshot, write

NOVELTY = str(DATA / "faults" / "novelty.py")
NOISY = "import numpy as np, random\ndef fitness(o): return np.random.rand() + random.random()"
# Each names a function whose value is that of VALUE, which stands in the last file.
LAYOUTS = {
    "neighbour": {"f.py": "import h\ndef fitness(o): return h.VALUE", "h.py": ""},
    "imported late": {"f.py": "def fitness(o):\n from h import VALUE\n return VALUE", "h.py": ""},
    "package": {
        "lab/__init__.py": "",
        "lab/f.py": "def fitness(o):\n from .deep import h\n return h.VALUE",
        "lab/deep/h.py": "",
    },
    "by name": {
        "f.py": "import importlib\ndef fitness(o): return importlib.import_module('h').VALUE",
        "h.py": "",
    },
    "added path": {
        "f.py": "import sys\nsys.path.insert(0, 'far')\nimport h\ndef fitness(o): return h.VALUE",
        "far/h.py": "",
    },
}


def test_two_helpers_of_one_name_stay_apart(workers):
    shutil.copytree(DATA / "faults" / "two-helpers", ".", dirs_exist_ok=True)
    found = ablate("up/exp.yaml", "down/exp.yaml", seeds=1, jobs=1, proofs=0, out="out")
    path = sys.path[:]
    alone = [train(f"{name}/exp.yaml", seed=0).best_fitness for name in ("up", "down")]
    assert [float(row["best_fitness"]) for row in rows("out")] == alone
    assert alone[0] > 0 > alone[1]
    assert "best_fitness" not in found.as_data()["arms"][1]["difference"]
    assert ("helper" in sys.modules, sys.path) == (False, path)


def test_a_modules_state_does_not_reach_the_next_run():
    shutil.copy(NOVELTY, "helper.py")
    write("f.py", "from helper import fitness")
    options = {"grid": {"fitness": "f.py", "generations": 3}, "jobs": 1, "proofs": 0, "out": "out"}
    ablate(seeds=2, **options)
    train(fitness="f.py", seed=1, generations=3, out="alone")
    assert results_of("alone") == results_of("out/1-paper/seed-1")
    write("helper.py", "def fitness(outcome): return 0")
    with pytest.raises(InputError, match=r"the code in helper\.py has changed"):
        ablate(seeds=3, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_all_the_code_is_saved_and_an_edit_stops_a_resume(layout):
    paths = [write(name, text) for name, text in LAYOUTS[layout].items()]
    fitness = "lab.f:fitness" if layout == "package" else "f.py"
    write(paths[-1], "VALUE = 1")
    train(fitness=fitness, seed=0, generations=1, out="run")
    write(paths[-1], "VALUE = 2")
    with pytest.raises(InputError, match=r"the code in \S*h\.py has changed"):
        train(fitness=fitness, out="run", resume=True, generations=2)
    for path in paths:
        path.unlink()
    assert train("run/experiment.yaml").best_fitness == 1
    assert train("run/experiment.yaml", out="run", resume=True, generations=2).generations == 2


@pytest.mark.parametrize(
    "source",
    [
        NOISY,
        Path(NOVELTY).read_text(),
        "import numpy as np\nr = np.random.default_rng(1)\ndef fitness(o): return r.random()",
        "def fitness(o, seen=[]):\n seen.append(o)\n return len(seen) % 7",
        "class F:\n n = 0\n def __call__(s, o):\n  F.n += 1\n  return F.n % 7\nfitness = F()",
        "import io\nf = io.BufferedReader(io.BytesIO(b'abcdefg' * 999))\n"
        "def fitness(o): return f.read(1)[0]",
    ],
    ids=["global generators", "a dictionary", "a generator", "a default", "a class", "a stream"],
)
def test_a_function_with_chance_or_state_repeats_and_resumes_exactly(source):
    write("f.py", source)
    np.random.seed(1)
    train(fitness="f.py", seed=0, generations=6, out="whole")
    assert np.random.rand() == np.random.RandomState(1).rand()
    for generations in (2, 3, 6):
        train(fitness="f.py", seed=0, generations=generations, out="steps", resume=True)
    assert results_of("steps") == results_of("whole")


@pytest.mark.parametrize(
    "source",
    [
        "from random import random\nTABLE = {1: 2}\ndef fitness(o): return random()",
        "import functools\ng = functools.cache(lambda n: n * n)\ndef fitness(o): return g(o.y)",
        "import dataclasses\n@dataclasses.dataclass\nclass F:\n w: int\n"
        " def __call__(s, o): return s.w * o.y\nfitness = F(2)",
        "import numpy as np\nW = np.ones(3)\ndef fitness(o): return W.sum() * len(o.trace)",
    ],
    ids=["a table", "a cache", "an object", "an array"],
)
def test_a_function_without_state_goes_on_from_the_checkpoint(source):
    write("f.py", source)
    train(fitness="f.py", generations=3, out="run")
    seen = []
    options = {"out": "run", "resume": True, "on_generation": lambda *given: seen.append(given)}
    train(fitness="f.py", generations=4, **options)
    assert len(seen) == 1


def test_a_run_that_cannot_be_repeated_is_left_untouched():
    write("f.py", "import numpy as np\nr = np.random.default_rng()\nfitness = lambda o: r.random()")
    train(fitness="f.py", generations=2, out="run")
    before = snapshot("run")
    with pytest.raises(InputError, match="generation 1 now gets other numbers"):
        train(fitness="f.py", generations=4, out="run", resume=True)
    assert snapshot("run") == before


def test_a_solved_runs_champion_solves():
    run = train(fitness=NOVELTY, seed=0, generations=10)
    assert run.solved_generation
    for middle in (25, 105, 185):
        assert evaluate(run.champion, gaps=[25, middle, 25], until="point").episodes[0].passed


def test_train_says_where_the_champion_is_from_and_how_it_does_on_unseen_courses():
    said = command("train", "endless", "--seed", 0, "--generations", 3, "--out", "run").stdout
    origin = json.loads(Path("run/champion.json").read_text())["origin"]
    assert f"from generation {origin['generation']}, the best on validation courses" in said
    assert f"a mean of {evaluate('run', pipes=1000).mean_score:,.0f} on unseen courses" in said


def test_state_that_changes_nothing_until_later_resumes_exactly(monkeypatch):
    monkeypatch.setattr("harness.training.resuming.REPLAY_SECONDS", 0)
    write("f.py", "n = []\ndef fitness(o):\n n.append(1)\n return o.frames + len(n) // 400")
    train(fitness="f.py", seed=0, generations=6, out="whole")
    for generations in (3, 6):
        train(fitness="f.py", seed=0, generations=generations, out="steps", resume=True)
    assert results_of("steps") == results_of("whole")


def test_an_edit_stops_a_run_only_if_the_file_is_imported_afterwards():
    write("h.py", "VALUE = 1")
    late = "def combine(members, memory):\n if memory: import h\n memory[0] = 1\n"
    write("f.py", late + " return [0] * len(members)")
    options = {"settings": {"combine": "f.py"}, "generations": 3}
    with pytest.raises(InputError, match=r"h\.py has changed since the command began"):
        train(on_generation=lambda *_: write("h.py", "VALUE = 2"), **options)
    assert train(on_generation=lambda *_: write("f.py", "broken"), **options).generations == 3


def test_a_file_beside_the_code_never_replaces_a_library():
    write("lab/cmaes.py", "raise KeyError")
    write("lab/wave.py", "raise KeyError")
    write("lab/f.py", "import wave, cmaes, scipy\ndef fitness(o): return 1")
    run = train(fitness="lab/f.py", generations=1)
    assert [path.name for path in run.run_dir.glob("*.py")] == ["f.py"]
    assert read_run(run.run_dir).versions["scipy"] == version("scipy")
