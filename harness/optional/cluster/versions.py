"""Makes sure that a cluster's worker runs the same code as the machine that asks."""

import pickle
from collections.abc import Callable
from importlib.metadata import version
from typing import Any


def installed() -> str:
    """The versions on this machine, as text. An import may fail on a worker."""
    import neat

    from harness.machine import source_digest

    ours = f"flappy-neat {version('flappy-neat')} (source {source_digest()})"
    return f"{ours} and neat-python {getattr(neat, '__version__', 'older than 1.0')}"


def call_if_same(wanted: str, request: bytes) -> tuple[str, Any]:
    """A worker's versions, and the result of a pickled call if they are those wanted.

    This module is sent along with the call, since a worker of another version may not have it.
    """
    try:
        found = installed()
    except ImportError as error:
        return f"no working flappy-neat ({error})", None
    if found != wanted:
        return found, None
    call: Callable[[], Any] = pickle.loads(request)
    return found, call()
