"""The functions that an experiment names, ours or the user's: finding, loading and calling them.

Any fault in one is a message that names it.
"""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from harness.core.game import Outcome
from harness.core.scoring import Combine, Fitness, Member
from harness.errors import InputError, UnknownParameterError, described, unknown
from harness.naming import GIVEN

if TYPE_CHECKING:
    from harness.usercode.code import Code


_SHIPPED = re.compile(r"harness\.(games|optional)\.\w+\.fitness:[a-z]\w*")
LARGEST = 1e100  # so that sums of results stay finite


class Role(NamedTuple):
    """What an experiment wants a function for."""

    key: str  # that names it
    arguments: Sequence[str] = ()  # what it is called with before its parameters, in words


@dataclass(frozen=True)
class Function:
    """A function's name and arguments. Nothing is imported or run until `load`."""

    noun: ClassVar[str] = "function"
    hides_state: ClassVar[bool] = False  # whether it may remember what we cannot look at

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
        if isinstance(given, str) and _SHIPPED.fullmatch(given):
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
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in declared.values())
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


class LoadedFunctions:
    """An experiment's functions by their keys, with a fresh import of any that are the user's."""

    def __init__(self, functions: Sequence[Function], seed: int) -> None:
        self.code = None
        codes = [function.code for function in functions if function.code]
        if codes:
            from harness.usercode.loaded import LoadedCode

            self.code = LoadedCode(codes, seed)
        with self.running(0):
            self.by_key = {function.key: function.load() for function in functions}
        self._first_state: object = None
        self._has_remembered = any(function.hides_state for function in functions)

    def running(self, generation: int) -> AbstractContextManager[None]:
        """The user's functions are called only inside this, or `importable`."""
        return self.code.running(generation) if self.code else nullcontext()

    def importable(self) -> AbstractContextManager[None]:
        """Makes the user's modules importable, and leaves the random generators alone."""
        return self.code.modules.active() if self.code else nullcontext()

    def has_remembered(self) -> bool:
        """Whether the user's code has changed any state of its own since this was first asked."""
        if self.code and not self._has_remembered:
            state = self.code.state(self.by_key)
            self._first_state = self._first_state or state
            self._has_remembered = state != self._first_state
        return self._has_remembered


def guarded_fitness(function: Function, loaded: Callable[..., Any]) -> Fitness:
    """The loaded fitness function, made to say so unless it returns a finite number."""

    def fitness(outcome: Outcome) -> float:
        try:
            result = loaded(outcome)
        except (Exception, SystemExit) as error:
            raise InputError(f"{function.title} raised {described(error)} on {outcome}") from error
        if type(result) is float and abs(result) <= LARGEST:  # most of the time, and quicker
            return result
        return _number(function, result, outcome)

    return fitness


def guarded_combine(function: Function, loaded: Callable[..., Any]) -> Combine:
    """The loaded combine function, made to say so unless it returns a number for each network."""

    def combine(generation: Sequence[Member], memory: dict[Any, Any]) -> list[float]:
        try:
            result = loaded(generation, memory)
            results = list(result) if isinstance(result, Iterable) else []
        except (Exception, SystemExit) as error:
            raise InputError(f"{function.title} raised {described(error)}") from error
        if len(results) != len(generation) or isinstance(result, Mapping | Set):
            raise InputError(
                f"{function.title} must return a list of {len(generation)} numbers, one a network"
            )
        return [_number(function, value, "a network") for value in results]

    return combine


def _number(function: Function, result: object, case: object) -> float:
    if isinstance(result, Real) and -LARGEST <= result <= LARGEST:  # type: ignore[operator]
        return float(result)
    raise InputError(
        f"{function.title} returned {result!r} for {case}; "
        f"it must return a finite number, no larger than {LARGEST:g}"
    )
