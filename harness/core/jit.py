"""How this package uses numba."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable
from platformdirs import user_cache_path

Compilable = TypeVar("Compilable", bound=Callable[..., Any])


def shared(function: Compilable) -> Compilable:
    """Plain Python when called from Python, and inlined when called from compiled code."""
    # Counting references to array arguments would cost more than the frame itself.
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    return cast(Compilable, register_jitable(**options)(function))


def compiled(function: Compilable) -> Compilable:
    """Compiled on first use, and cached on disk where that is possible.

    It must give Python only numbers, or plain tuples of them, and fill in arrays that it is lent.
    numba runs Python code to hand over anything else, and crashes if Ctrl-C lands there.
    """
    return _cached(numba.njit(error_model="numpy")(function), function)


def compiled_step(function: Compilable) -> Compilable:
    """As `compiled`, for a function that makes no array and is called for every frame.

    Its arguments' references are not counted, which halves the cost of the call.
    """
    return _cached(numba.njit(error_model="numpy", _nrt=False)(function), function)


def _cached(dispatcher: Any, function: Compilable) -> Compilable:
    default = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder())
    with suppress(RuntimeError):  # nowhere to write
        stored = _Cache(function)
        if stored.cache_path.startswith(str(_cache_folder())):
            dispatcher._cache = stored
    numba.config.CACHE_DIR = default
    return cast(Compilable, dispatcher)


def _check_signals(_: Any) -> Any:
    """Generates a call of CPython's check for Ctrl-C, which compiled code never makes itself."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(32), [])
        check = cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals")
        with builder.if_then(cgutils.is_not_null(builder, builder.call(check, [])), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return numba.void(), generate


allow_interrupt: Callable[[], None] = intrinsic(_check_signals)  # for long compiled loops to call


class _Cache(FunctionCache):  # type: ignore[misc]
    """A damaged cache or a full disk costs a compilation, not the command.

    Compiled code has its constants built in. So if anyone has patched one, it is not used at all.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        package, _, _ = function.__module__.rpartition(".")
        self.constants = [
            (sys.modules[module], name, value)
            for module in (function.__module__, f"{package}.rules")
            if module in sys.modules
            for name, value in vars(sys.modules[module]).items()
            if isinstance(value, int | float)
        ]

    def is_patched(self) -> bool:
        return any(getattr(module, name) != value for module, name, value in self.constants)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self.is_patched():
            return None
        with suppress(Exception):
            # numba would first import all that compiling needs, which takes most of a second.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        if self.is_patched():
            return
        with suppress(Exception):
            super().save_overload(*arguments)


@cache
def _cache_folder() -> Path:
    # numba notices edits only to a function's own file, so after a change to the rules it would
    # go on playing the old ones. Naming the cache after every compiled file prevents that.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if b"harness.core.jit" in text))
    root = Path(numba.config.CACHE_DIR or user_cache_path("flappy-neat"))
    return root / digest.hexdigest()[:16]
