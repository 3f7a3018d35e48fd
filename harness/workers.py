"""Processes that each do one thing at a time: a run, or the playing of a game.

A run needs a process to itself, because neat-python draws on the global `random`. A library's
pool would do, loky's included, except that one dead worker fails the others' runs, its workers
outlive a killed parent, and a Dask worker may not start one.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from harness.errors import InputError, RunError
from harness.machine import cpu_seconds, workers_clock

Answer = TypeVar("Answer")
MAX_JOBS = 1024
DYING_SECONDS = 5
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Kills the workers when our end of its pipe closes. Being a process of its own, it works even if
# we were killed and they are stuck in C. A second mention of a process takes it off the list.
_GUARD = """
import contextlib, os, sys
workers = set()
for line in sys.stdin:
    workers ^= {int(line)}
for worker in workers:
    with contextlib.suppress(OSError):
        os.kill(worker, 9)
"""


class _Raised(NamedTuple):
    error: InputError | RunError


class Workers:
    """Starts as many processes as there are threads calling it at once, and reuses them."""

    def __init__(self) -> None:
        self.idle: list[subprocess.Popen[bytes]] = []
        self.started: list[subprocess.Popen[bytes]] = []
        self.guard: subprocess.Popen[bytes] | None = None
        self.closed = False
        self.lock = threading.Lock()

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Returns the function's result. A refusal is raised here, and all else as a `RunError`."""
        request = pickle.dumps(partial(function, *arguments))
        try:
            process = self.idle.pop()
        except IndexError:
            process = self._start()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply, seconds = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise RunError(f"its process died with status {self._last_status(process)}") from None
        self.idle.append(process)
        workers_clock.seconds += seconds
        if isinstance(reply, _Raised):
            raise reply.error
        result: Answer = reply
        return result

    def close(self) -> None:
        """Those that are idle get a moment to end by themselves, and so to close their games."""
        with self.lock:
            self.closed = True
        for process in self.idle:
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()
        for process in self.idle:
            self._last_status(process)
        for process in reversed(self.started):
            process.kill()
        for process in self.started:
            with suppress(BrokenPipeError), process:  # closes its pipes and waits
                pass

    def _last_status(self, process: subprocess.Popen[bytes]) -> int:
        """A process closes its pipe a little before it ends. Killing it then hides the cause."""
        self._mention(process)
        with suppress(subprocess.TimeoutExpired):
            return process.wait(DYING_SECONDS)
        process.kill()
        return process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        with self.lock:
            if self.closed:
                raise RunError("the study has stopped")
            self.guard = self.guard or self._python("-I", "-S", "-c", _GUARD)
            process = self._python("-P", "-c", f"from {__name__} import _serve; _serve()")
            self._mention(process)
        return process

    def _python(self, *arguments: str) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # Ctrl-C is the parent's to handle. The first is for POSIX, and the second for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.started.append(process)
        return process

    def _mention(self, process: subprocess.Popen[bytes]) -> None:
        assert self.guard
        assert self.guard.stdin
        with suppress(OSError, ValueError):  # it has been closed
            self.guard.stdin.write(b"%d\n" % process.pid)
            self.guard.stdin.flush()


def _serve() -> None:
    """Has no second thread: on Windows, one that waits on stdin deadlocks an import of NumPy."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # so that a print in a fitness function cannot garble a reply
    gc.set_threshold(50_000)  # importing makes many objects and few cycles
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = pickle.load(requests)
            began = cpu_seconds()
            reply = _answer(request)
            sys.stdout.flush()
            pickle.dump((reply, cpu_seconds() - began), replies)
            replies.flush()
    gc.freeze()  # there is no use in collecting on the way out


def _answer(request: bytes) -> object:
    """Unpickling imports modules, so it can fail as the call can."""
    try:
        return pickle.loads(request)()
    except (InputError, RunError) as error:
        if error.__cause__:  # which a pickle leaves out
            error.add_note("".join(traceback.format_exception(error.__cause__)))
        return _Raised(error)
    except Exception as error:
        return _Raised(RunError(f"its process raised {error!r}"))
