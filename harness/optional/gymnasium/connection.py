"""Reaches the process in which a game plays.

Gymnasium's own games play in this one, unless they draw. All else gets a worker, where it may do as
it likes with pygame, its folder and the global generators.
"""

import atexit
import json
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from harness.errors import InputError, RunError
from harness.optional.gymnasium import host
from harness.usercode.code import Code
from harness.usercode.pickling import unpickled
from harness.workers import Workers

Answer = TypeVar("Answer")


class Connection:
    """A connection to one import of a game's code."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.here = host.Host(code, is_apart=False) if _is_gymnasiums_own(code) else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self.code,)

    def ask(
        self,
        options: Mapping[str, Any],
        request: Callable[..., Answer],
        arguments: Sequence[Any] = (),
        draws: bool = False,
    ) -> Answer:
        """Calls `request` with the `Maker` for these options, and then the arguments."""
        message = (json.dumps(options), request, arguments)
        answer: Answer
        if self.here and not draws:
            answer = self.here.answer(*message)
        else:
            answer = _worker.call(self.code, host.answer, *message)
        return answer

    def gather(self) -> None:
        """Gives `code` its sources, once the game has been played."""
        if not self.here:
            found: Code = _worker.call(self.code, host.gathered)
            self.code = replace(self.code, sources=found.sources, libraries=found.libraries)


def _is_gymnasiums_own(code: Code) -> bool:
    is_registered = ":" not in code.name and code.pickle
    return bool(is_registered) and str(unpickled(code.pickle).entry_point).startswith("gymnasium.")


class _GameWorker:
    """The one worker that plays for this process. Another game gets a new one."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.workers: Workers | None = None
        self.started_for: object = None
        self.session: str | None = None

    def call(self, code: Code, function: Callable[..., Any], *arguments: Any) -> Any:
        with self.lock:
            try:
                return self._opened(code).call(function, *arguments)
            except InputError:
                raise
            except RunError as error:
                self.close()
                raise RunError(f"{code.name}: {error}") from None
            except BaseException:  # after Ctrl-C it is still busy
                self.close()
                raise

    def close(self) -> None:
        if self.workers:
            self.workers.close()
        self.workers = None
        self.session = None

    def _opened(self, code: Code) -> Workers:
        if self.workers and code.session == self.session:
            return self.workers
        wanted = _circumstances(code)
        if not self.workers or wanted != self.started_for:
            self.close()
            self.workers = Workers()
            self.started_for = wanted
            self.workers.call(host.start)
        self.session = None
        self.workers.call(host.open_game, code)
        self.session = code.session
        return self.workers


def _circumstances(code: Code) -> object:
    """A worker serves again only where a new one would be started just as it was."""
    return code.name, code.home, dict(os.environ), list(sys.path)


def _new_worker() -> None:
    global _worker
    _worker = _GameWorker()


_worker = _GameWorker()
atexit.register(lambda: _worker.close())
if hasattr(os, "register_at_fork"):  # a child must not speak through its parent's pipes
    os.register_at_fork(after_in_child=_new_worker)
