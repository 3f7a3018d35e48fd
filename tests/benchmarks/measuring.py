"""What the benchmarks share. Each is a script: `python -m tests.benchmarks.NAME`."""

import os
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import neat

from harness.training.saving import RunWriter
from tests.support import COMMAND, quick_run

PARTS = {
    "breeding": [(neat.DefaultReproduction, "reproduce"), (neat.DefaultSpeciesSet, "speciate")],
    "saving": [(RunWriter, "save")],
}


def timed_run(clock=time.process_time, **settings):
    """Seconds in all, in neat-python's breeding and in saving."""
    seconds = Counter()

    def timing(part, method):
        def timed(*arguments):
            with stopwatch(seconds, part, clock):
                return method(*arguments)

        return timed

    with ExitStack() as stack:
        for part, methods in PARTS.items():
            for owner, name in methods:
                stack.enter_context(patch.object(owner, name, timing(part, getattr(owner, name))))
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        with stopwatch(seconds, "all", clock):
            quick_run(folder, **{"generations": 100, **settings})
    return seconds


@contextmanager
def stopwatch(seconds, part, clock=time.process_time):
    began = clock()
    yield
    seconds[part] += clock() - began


def timed_command(*arguments):
    """Wall seconds, and the peak megabytes of its largest process."""
    with tempfile.TemporaryDirectory() as folder:
        began, quiet = (
            time.perf_counter(),
            {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
        )
        process = subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=folder, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{arguments} failed")
        return time.perf_counter() - began, usage.ru_maxrss / 1024
