"""Processes that each do one run at a time.

A run needs a process to itself, because neat-python draws on the global `random`. A process pool
would do, except that one dead worker breaks it, it outlives a killed parent, it imports the
caller's script again, and a Dask worker may not start one.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from harness.errors import RunError

Result = TypeVar("Result")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Workers:
    """Starts as many processes as there are threads calling it at once, and reuses them."""

    def __init__(self) -> None:
        self.idle: list[subprocess.Popen[bytes]] = []
        self.started: list[subprocess.Popen[bytes]] = []
        self.closed = False

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        try:
            process = self.idle.pop()
        except IndexError:
            process = self._start()
        assert process.stdin
        assert process.stdout
        try:
            if self.closed:
                process.kill()
            pickle.dump(pickle.dumps((function, arguments)), process.stdin)
            process.stdin.flush()
            result: Result = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            process.kill()
            raise RunError(f"its process died with status {process.wait()}") from None
        self.idle.append(process)
        return result

    def close(self) -> None:
        self.closed = True
        for process in self.started:
            process.kill()
        for process in self.started:
            with suppress(BrokenPipeError), process:  # closes its pipes and waits
                pass

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        self.started.append(process)
        return process


def _serve() -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a print in a fitness function cannot garble a reply

    def listen() -> None:
        try:
            with os.fdopen(os.dup(0), "rb") as pipe:
                while True:
                    requests.put(pickle.load(pipe))
        finally:
            os._exit(1)  # the parent is gone, so let go of the run folder at once

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments = pickle.loads(requests.get())
        result = function(*arguments)
        sys.stdout.flush()
        pickle.dump(result, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
