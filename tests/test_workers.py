import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import psutil
import pytest

from harness import RunError
from harness.workers import Workers
from tests.support import COMMAND, write

STUCK = """
import os, threading
def fitness(outcome):
    with open("worker", "w") as file:
        file.write(f"{os.getpid()} {threading.active_count()}.")
    return sum(range(10**15))  # never lets go of the interpreter
"""


def test_a_worker_has_one_thread_and_dies_with_its_parent_even_when_stuck_in_c():
    write("stuck.py", STUCK)
    arguments = ["ablate", "--set", "fitness=stuck.py", "--seeds", "1"]
    note, deadline = Path("worker"), time.monotonic() + 120
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.DEVNULL) as parent:
        while not (note.exists() and note.read_text().endswith(".")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        pid, threads = map(int, note.read_text()[:-1].split())
        worker = psutil.Process(pid)
        parent.kill()

    def is_alive():
        with suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 20
    while is_alive() and time.monotonic() < deadline:
        time.sleep(0.05)
    if outlived := is_alive():
        worker.kill()
    assert (bool(outlived), threads) == (False, 1)


def test_a_workers_error_is_reported_as_itself(workers, monkeypatch):
    module = ModuleType("only_here")
    exec("def function(): pass", vars(module))
    monkeypatch.setitem(sys.modules, "only_here", module)
    with closing(Workers()) as pool:
        with pytest.raises(RunError, match="No module named 'only_here'"):
            pool.call(module.function)
        assert pool.call(abs, -1) == 1
        with pytest.raises(RunError, match="died with status 3"):
            pool.call(sys.exit, 3)


def test_on_windows_a_worker_is_out_of_reach_of_ctrl_c(workers, monkeypatch):
    monkeypatch.setattr("subprocess.CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    with patch("subprocess.Popen", side_effect=OSError) as start, pytest.raises(OSError):  # noqa: PT011
        Workers().call(int)
    assert start.call_args.kwargs["creationflags"] == 0x200
