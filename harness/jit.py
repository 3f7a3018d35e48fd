"""How this package uses numba."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def shared(function: Function) -> Function:
    """Plain Python when called from Python, and inlined when called from compiled code."""
    # Counting references to array arguments would cost more than the frame itself.
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, register_jitable(**options)(function))


def compiled(function: Function) -> Function:
    """Compiled on first use and cached on disk."""
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = default


@cache
def _cache_folder() -> Path:
    # numba notices edits only to a function's own file, so after a change to the rules it would
    # go on playing the old ones. Naming the cache after every compiled file prevents that.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if b"harness.jit" in text))
    root = Path(numba.config.CACHE_DIR or user_cache_path("flappy-neat"))
    return root / digest.hexdigest()[:16]
