"""Carries a function from a script or a notebook to a worker. Nothing here is ever stored."""

import io
import pickle
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import cloudpickle

from harness.config.fingerprint import GLOBAL_GENERATORS
from harness.config.user_code import is_users
from harness.errors import InputError


def name_of(function: object) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def named(value: object) -> object:
    """A setting's value as it can be shown or stored."""
    return name_of(value) if callable(value) else value


class Pickled(NamedTuple):
    content: bytes
    listing: str

    @classmethod
    def of(cls, function: object, listing: str) -> "Pickled":
        """By value, with all of the user's code and data that it refers to."""
        by_value = cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[n] for n in [*sys.modules] if n not in by_value and is_users(n)]
        modules = [each for each in set(modules) if each.__name__ in sys.modules]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(buffer := io.BytesIO()).dump(function)
        except Exception as error:
            raise InputError(f"{name_of(function)} cannot be sent to a worker: {error}") from None
        finally:
            for name in cloudpickle.list_registry_pickle_by_value() - by_value:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
        return cls(buffer.getvalue(), listing)

    def copy(self) -> Callable[..., Any]:
        function: Callable[..., Any] = _Unpickler(io.BytesIO(self.content)).load()
        return function


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, value: object) -> int | None:
        """`from random import random` must reach the run's generator, not a copy of ours."""
        return next((at for at, each in enumerate(GLOBAL_GENERATORS) if each is value), None)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, index: int) -> object:
        return GLOBAL_GENERATORS[index]
