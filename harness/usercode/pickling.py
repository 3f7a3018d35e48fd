"""Pickles the user's code by value, to send it to a worker or to see whether it has changed.

Nothing here is ever stored.
"""

import functools
import io
import pickle
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from harness.errors import InputError
from harness.usercode.fingerprint import GLOBAL_GENERATORS
from harness.usercode.places import imported_users_modules, is_users, is_users_or_script

_GENERATOR_PLACES = {id(each): index for index, each in enumerate(GLOBAL_GENERATORS)}
_CachedFunction = type(functools.cache(print))
_IMPORT_DETAILS = ("__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__")


def name_of(function: object) -> str:
    """Its name, that of the function inside a `partial`, or else that of its class."""
    inner = getattr(function, "func", function)
    return str(getattr(inner, "__name__", type(function).__name__))


def named(value: object) -> object:
    """A setting's value as it can be shown or stored."""
    return name_of(value) if callable(value) else value


class Pickled(NamedTuple):
    """A function from a script or a notebook, with all the user's code and data that it uses."""

    content: bytes
    listing: str

    @classmethod
    def of(cls, function: object, listing: str) -> "Pickled":
        try:
            pickled = cls(by_value(function), listing)
            pickled.copy()  # so that a failure is one message, and not one in every run
        except Exception as error:
            raise InputError(f"{name_of(function)} cannot be sent to a worker: {error}") from None
        return pickled

    def copy(self) -> Callable[..., Any]:
        function: Callable[..., Any] = _Unpickler(io.BytesIO(self.content)).load()
        return function


def by_value(value: object) -> bytes:
    """Libraries are pickled by name, and everything of the user's by what it holds."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {sys.modules[name] for name in imported_users_modules()}
    modules = {each for each in modules if each.__name__ in sys.modules.keys() - registered}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        buffer = io.BytesIO()
        _Pickler(buffer).dump(value)
        return buffer.getvalue()
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, value: object) -> int | None:
        """`from random import random` must reach the run's generator, not a copy of ours."""
        return _GENERATOR_PLACES.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        """cloudpickle sends a cached function by name, and fails on modules in a circle."""
        if isinstance(value, _CachedFunction) and is_users_or_script(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, ModuleType) and is_users(value.__name__):
            members = {key: each for key, each in vars(value).items() if key not in _IMPORT_DETAILS}
            return _module, (value.__name__,), members
        return super().reducer_override(value)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, index: int) -> object:
        return GLOBAL_GENERATORS[index]

    def find_class(self, module: str, name: str) -> Any:
        if is_users_or_script(module):  # which a worker could not import
            raise pickle.UnpicklingError(f"{name} can be found only in {module}; wrap it in a def")
        return super().find_class(module, name)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _module(name: str) -> ModuleType:
    return ModuleType(name)
