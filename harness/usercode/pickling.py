"""Pickles the user's code by value, to send it to a worker or to see whether it has changed.

Nothing here is ever stored.
"""

import functools
import io
import pickle
import random
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from harness.errors import InputError
from harness.naming import name_of
from harness.usercode.places import imported_users_modules, is_users, is_users_or_script

# A run owns these generators, so their state is not the user's code's.
GLOBAL_GENERATORS = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
_GENERATOR_PLACES = {id(generator): index for index, generator in enumerate(GLOBAL_GENERATORS)}
_CachedFunction = type(functools.cache(print))
_IMPORT_DETAILS = ("__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__")


def pickled(given: object) -> bytes:
    """A function or a class from a script or a notebook, with all of the user's that it uses."""
    try:
        content = by_value(given)
        unpickled(content)  # so that a failure is one message, and not one in every run
    except Exception as error:
        raise InputError(
            f"{name_of(given)} cannot be sent to a worker: {error}. Instead of the object, give "
            f"the file that has it, as in 'file.py:{name_of(given)}'"
        ) from None
    return content


def unpickled(content: bytes) -> Any:
    return _Unpickler(io.BytesIO(content)).load()


def members_of(module: ModuleType) -> dict[str, Any]:
    return {key: member for key, member in vars(module).items() if key not in _IMPORT_DETAILS}


def by_value(value: object) -> bytes:
    """Libraries are pickled by name, and everything of the user's by what it holds."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {sys.modules[name] for name in imported_users_modules()}
    modules = {module for module in modules if module.__name__ in sys.modules.keys() - registered}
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
            return _module, (value.__name__,), members_of(value)
        reduced = super().reducer_override(value)
        return _untracked(reduced) if isinstance(value, type) else reduced


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, index: int) -> object:
        return GLOBAL_GENERATORS[index]

    def find_class(self, module: str, name: str) -> Any:
        if is_users_or_script(module):  # which a worker could not import
            raise pickle.UnpicklingError(f"{name} can be found only in {module}; wrap it in a def")
        return super().find_class(module, name)


def _untracked(reduced: Any) -> Any:
    """cloudpickle would load a class by overwriting the one that this process already has."""
    if reduced is NotImplemented or len(reduced) < 3:  # it goes by name
        return reduced
    make, (*arguments, _tracking_id, extra), *rest = reduced
    return make, (*arguments, None, extra), *rest


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _module(name: str) -> ModuleType:
    return ModuleType(name)
