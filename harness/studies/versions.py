"""Makes sure that a cluster's worker runs the same code as the machine that asks."""

import hashlib
import pickle
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any


def source_digest() -> str:
    """Tells apart two checkouts of the harness that have one version number."""
    digest = hashlib.sha256()
    package = Path(str(files("harness")))
    for path in sorted(package.rglob("*.py")):
        folder, *_ = path.relative_to(package).parts
        if folder not in ("patches", "scenarios"):  # a wheel has them inside, and a checkout beside
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:8]


def installed() -> str:
    """The versions here."""
    import neat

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
