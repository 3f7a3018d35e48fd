import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from psutil import Process

from harness import InputError, RunError, ablate, tune
from harness.studies.batch import open_runner
from tests.support import DATA, results_of, rows, write

# Makes a worker believe that the test's folder is on another machine.
BLIND = """
import pathlib
is_dir = pathlib.Path.is_dir
pathlib.Path.is_dir = lambda path: is_dir(path) and not path.is_relative_to({hidden!r})
"""


@pytest.fixture
def cluster(tmp_path_factory):
    """A real scheduler on loopback, in a directory that has none of our files."""
    elsewhere, processes = tmp_path_factory.mktemp("cluster"), []
    contact = elsewhere / "scheduler.json"

    def start(program, *arguments, **variables):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
        command += ["--host", "127.0.0.1", "--scheduler-file", contact, "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(
            subprocess.Popen(
                command, cwd=elsewhere, stderr=subprocess.DEVNULL, env=os.environ | variables
            )
        )
        return processes[-1]

    try:
        start("scheduler", "--port", "0")
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(contact.read_text())["address"], partial(start, "worker", "--nthreads")
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait(30)


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_without_a_shared_disk(cluster, monkeypatch):
    scheduler, start_worker = cluster
    write("site/sitecustomize.py", BLIND.format(hidden=str(Path.cwd())))
    worker = start_worker("2", PYTHONPATH=str(Path("site").resolve()))
    noting = "open('imported', 'a').write(__file__ + '\\n')\n"
    write("lab/scale.py", noting + "def scaled(value, x): return value / x")
    write("mine.py", "from lab.scale import *\ndef fitness(o, x=1): return scaled(o.frames, x)")
    grid = {"fitness": ["mine.py"], "fitness.x": [1, 0], "generations": [12]}
    options = {"seeds": 3, "proofs": 1, "out": "there", "scheduler": scheduler}
    ablate(grid=grid, seeds=3, proofs=1, out="here")
    ablate(grid=grid | {"generations": [5]}, **options)
    study = ablate(grid=grid, **options)
    there = Path(Process(worker.pid).cwd(), "imported").read_text()
    assert ("scale.py" in there, str(Path.cwd()) in there) == (True, False)
    assert Path("there/runs.csv").read_bytes() == Path("here/runs.csv").read_bytes()
    assert rows("there")[0]["verdict"] == "mortal"
    assert results_of("there/1-fitness.x=1/seed-2") == results_of("here/1-fitness.x=1/seed-2")
    assert Path("there/1-fitness.x=1/seed-2/lab/scale.py").exists()
    assert [arm["failed"] for arm in study.as_data()["arms"]] == [0, 3]

    options = {
        "space": {"elitism": "1..9", "generations": 3},
        "trials": 2,
        "seeds": 2,
        "confirm": "5..5",
    }
    assert tune(scheduler=scheduler, **options).trials == tune(**options).trials

    write("w.json", '{"w": 1}')
    write(Path(Process(worker.pid).cwd(), "w.json"), '{"w": -1}')
    write("late.py", "import json\ndef fitness(o): return json.load(open('w.json'))['w']")
    for reader in ("late.py", DATA / "faults" / "reads_data.py"):
        with pytest.raises(InputError, match=r"mean fitness of .* but .* of -.* on a worker"):
            ablate(grid={"fitness": reader, "generations": 1}, seeds=1, scheduler=scheduler)

    write("lab/walk.py", (DATA.parent / "optional" / "gymnasium" / "walk.py").read_text())
    small = {"env": "lab/walk.py:Walk", "env_options.max_episode_steps": 9, "generations": 2}
    options = {"grid": small | {"pop_size": 4}, "seeds": 1}
    there = ablate("gymnasium", scheduler=scheduler, **options)
    here = ablate("gymnasium", **options)
    assert results_of(there.results[0].folders[0]) == results_of(here.results[0].folders[0])

    monkeypatch.setattr("harness.optional.cluster.runner.WORKER_SECONDS", 0.1)
    with pytest.raises(RunError, match="no workers"):
        ablate(
            seeds=200, scheduler=scheduler, progress=lambda *_: worker.poll() or worker.terminate()
        )


def test_more_runs_go_at_once_as_workers_join(cluster):
    scheduler, start_worker = cluster
    with open_runner(None, scheduler) as remote:
        for threads, expected in ((1, 2), (3, 8)):
            start_worker(str(threads), "--no-nanny")
            deadline = time.monotonic() + 60
            while remote.capacity() != expected:
                assert time.monotonic() < deadline
                time.sleep(0.1)


def test_a_worker_with_another_version_is_refused_whenever_it_joins(cluster):
    scheduler, start_worker = cluster
    write("other/neat/__init__.py", "__version__ = '2.1.0'")
    start_worker("1", "--no-nanny", PYTHONPATH=str(Path("other").resolve()))
    for _ in ("as it joins", "when it is already there"):
        with pytest.raises(InputError, match=r"worker has .* neat-python 2\.1\.0, but .* 2\.0\.0"):
            ablate(grid={"generations": 1}, seeds=2, scheduler=scheduler, out="out")
    assert not list(Path("out").rglob("history.csv"))


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install .*\[cluster\]"):
        ablate(scheduler="tcp://127.0.0.1:1")
