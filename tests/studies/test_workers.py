import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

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
