import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import InputError, ablate
from tests.support import results_of, write


@pytest.fixture
def scheduler(tmp_path_factory):
    """A real scheduler and two workers on loopback, in a directory that has none of our files."""
    elsewhere, processes = tmp_path_factory.mktemp("cluster"), []
    contact = elsewhere / "scheduler.json"

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
        command += ["--host", "127.0.0.1", "--scheduler-file", contact, "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        start("worker", "--nworkers", "2", "--nthreads", "2")
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(contact.read_text())["address"]
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait(30)


def test_a_cluster_gives_the_same_bytes_without_a_shared_disk(scheduler):
    source = write("mine.py", "def fitness(outcome, x=1): return outcome.frames / x")
    grid = {"fitness": ["mine.py"], "fitness.x": [1, 0], "generations": [12]}
    ablate(grid=grid, seeds=3, proofs=0, out="here")
    ablate(grid=grid | {"generations": [5]}, seeds=3, proofs=0, out="there", scheduler=scheduler)
    study = ablate(
        grid=grid,
        seeds=3,
        proofs=0,
        out="there",
        scheduler=scheduler,
        progress=lambda *_: source.unlink(missing_ok=True),
    )
    assert Path("there/runs.csv").read_bytes() == Path("here/runs.csv").read_bytes()
    assert results_of("there/1-fitness.x=1/seed-2") == results_of("here/1-fitness.x=1/seed-2")
    assert [arm["failed"] for arm in study.as_data()["arms"]] == [0, 3]


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install .*\[cluster\]"):
        ablate(scheduler="tcp://127.0.0.1:1")
