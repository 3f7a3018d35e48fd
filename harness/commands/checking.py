"""Checks a public call's arguments against its annotations."""

import inspect
import os
import reprlib
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from types import UnionType
from typing import ParamSpec, TypeVar, Union, get_args, get_origin

import numpy as np

from harness.errors import InputError

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def checked(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Makes an argument of the wrong type an `InputError` that names it."""
    signature = inspect.signature(function)
    call = function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def checking(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            is_unknown = kwargs.keys() - signature.parameters.keys()
            takes_keys = is_unknown and "settings" in signature.parameters
            hint = "; give any key of an experiment in settings={...}" if takes_keys else ""
            raise InputError(f"{call}: {error}{hint}") from None
        for name, value in bound.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                bound.arguments[name] = [_fit(call, parameter, item) for item in value]
            elif parameter.kind is not parameter.VAR_KEYWORD and name != "self":
                bound.arguments[name] = _fit(call, parameter, value)
        return function(*bound.args, **bound.kwargs)

    return checking


def _fit(call: str, parameter: inspect.Parameter, value: object) -> object:
    """The value, with NumPy's numbers and other kinds of path made into the usual ones."""
    value = value.item() if isinstance(value, np.generic) else value
    value = Path(value) if isinstance(value, os.PathLike) else value
    hint = parameter.annotation
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kinds = tuple(get_origin(option) or option for option in options)
    # To Python, True is an int and text is a sequence.
    is_stray_bool = isinstance(value, bool) and bool not in kinds
    is_stray_text = isinstance(value, str) and Sequence in kinds and str not in kinds
    if is_stray_bool or is_stray_text or not isinstance(value, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds if kind is not type(None))
        raise InputError(f"{call}: {parameter.name} is {reprlib.repr(value)}; give a {wanted}")
    return value
