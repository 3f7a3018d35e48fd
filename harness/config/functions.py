"""The functions that an experiment names, ours or the user's, whatever they are for."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from harness.errors import InputError, UnknownParameterError, described, unknown
from harness.naming import GIVEN

if TYPE_CHECKING:
    from harness.usercode.code import Code


class Role(NamedTuple):
    """What an experiment wants a function for."""

    key: str  # that names it
    arguments: Sequence[str] = ()  # what it is called with before its parameters, in words


@dataclass(frozen=True)
class Function:
    """A function's name and arguments. Nothing is imported or run until `load`."""

    noun: ClassVar[str] = "function"

    role: Role
    name: str  # as "module:function"
    parameters: Mapping[str, Any]
    code: "Code | None" = None  # None if it is one of ours

    @classmethod
    def locate(
        cls,
        role: Role,
        given: object,
        parameters: Mapping[str, Any],
        named_in: Path | None,
        home: str | None,
    ) -> Self:
        """Takes an object, or `module:function`, `file.py:function` or `file.py`.

        Args:
            named_in: The folder that a path is relative to, if the user has just named it.
            home: Where a run's own files say that it lay.
        """
        if isinstance(given, str) and re.fullmatch(r"harness\.games\.\w+\.fitness:[a-z]\w*", given):
            return cls(role, given, parameters)
        from harness.usercode import trust

        if not callable(given):
            given = _full_name(role.key, given, named_in)
        if named_in:
            code = trust.named_code(role.key, given, named_in, home)
            trust.allow(code)
        else:
            code = trust.recalled_code(role.key, str(given), home)
        return cls(role, code.name, parameters, code)

    @property
    def key(self) -> str:
        """The key of the experiment that names it."""
        return self.role.key

    @property
    def title(self) -> str:
        """How a message names it."""
        return f"{self.key} {self.noun} {self.name}"

    def gathered(self) -> "Function":
        """Loads it once, to check it and to find all the user's code that it can run."""
        if not self.code:
            self.load()
            return self
        from harness.usercode.loaded import LoadedCode

        loaded = LoadedCode([self.code], seed=0)
        with loaded.running(0):
            self.load()
        package, _, _ = (self.code.module or "").partition(".")
        return replace(self, code=loaded.modules.gathered(self.code, own_package=package))

    def load(self) -> Any:
        """The function with its parameters filled in. Its code's modules must be active."""
        function = self._import()
        self._check_parameters(function)
        return partial(function, **deepcopy(dict(self.parameters)))  # a list is the run's own too

    def _import(self) -> Callable[..., Any]:
        module_name, _, member = self.name.rpartition(":")
        try:
            if self.code:
                from harness.usercode.modules import import_code

                module = import_code(self.code)
            else:
                module = import_module(module_name)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {self.title}: {described(error)}") from error
        function: Callable[..., Any] | None = getattr(module, member, None)
        if not callable(function):
            members = inspect.getmembers(module, callable)
            own = [
                name
                for name, value in members
                if getattr(value, "__module__", "") == module.__name__
            ]
            raise InputError(f"{module_name}: {unknown(self.noun, member, own)}")
        return function

    def _check_parameters(self, function: Callable[..., Any]) -> None:
        try:
            signature = inspect.signature(function)
        except ValueError:  # it is written in C, as attrgetter is, so only a call can tell
            return
        declared = dict(list(signature.parameters.items())[len(self.role.arguments) :])
        takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
        for key, value in self.parameters.items():
            if key not in declared and not takes_any:
                problem = f"{self.title}: {unknown('parameter', key, declared)}"
                raise UnknownParameterError(problem, f"{self.key}.{key}")
            wants_number = key in declared and type(declared[key].default) in (int, float)
            if wants_number and not (type(value) in (int, float) and math.isfinite(value)):
                raise InputError(f"{self.key}.{key} is {value!r}; give a finite number")
        try:
            signature.bind(*self.role.arguments, **self.parameters)
        except TypeError as error:
            raise InputError(
                f"{self.title} must take {' and '.join(self.role.arguments)}: {error}"
            ) from None


def _full_name(key: str, given: object, named_in: Path | None) -> str:
    """A file alone means its function called `key`. A module beside the user means its file."""
    if not isinstance(given, str):
        raise InputError(f"{key}.function is {given!r}; write module:function")
    if given.endswith(".py"):
        return f"{given}:{key}"
    if given.startswith(GIVEN):
        return given
    module, _, member = given.rpartition(":")
    if not module or not member.isidentifier():
        raise InputError(f"{key} function {given!r}: write module:function or file.py")
    if named_in and (named_in / Path(f"{module}.py").expanduser()).is_file():
        return f"{module}.py:{member}"
    return given
