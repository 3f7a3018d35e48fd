"""Finds and loads the functions that an experiment names, without knowing what they are for."""

import inspect
import math
import re
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from harness.core.randomness import Randomness
from harness.errors import InputError, UnknownParameterError, unknown
from harness.files.reading import read_bytes
from harness.usercode.code import Gathered, UserCode
from harness.usercode.fingerprint import fingerprint
from harness.usercode.modules import Source, module_name_of
from harness.usercode.pickling import Pickled, name_of
from harness.usercode.places import imported_users_modules, is_users_or_script

GIVEN = "<python>"  # stands for the module of a function that was given as an object


class Role(NamedTuple):
    """What an experiment wants a function for."""

    key: str  # that names it
    arguments: Sequence[str]  # what it is called with before its parameters, in words


@dataclass(frozen=True)
class Function:
    """A function's name and arguments. Nothing is imported or run until `load`."""

    role: Role
    module: str  # importable, or the name of the file that `source` came from
    name: str
    parameters: Mapping[str, Any]
    source: bytes | None = None
    home: Path | None = field(default=None, compare=False)  # where its imports are sought
    given: Callable[..., Any] | Pickled | None = field(default=None, compare=False)  # an object
    digest: str = ""  # of that object, as it was given

    @classmethod
    def locate(
        cls, role: Role, function: object, parameters: Mapping[str, Any], folder: Path
    ) -> "Function":
        """Takes an object, or `module:function`, `file.py:function` or `file.py` in `folder`."""
        if callable(function):
            found = cls(role, GIVEN, name_of(function), parameters, home=folder.resolve())
            return replace(found, given=function, digest=fingerprint(function))
        if not isinstance(function, str):
            raise InputError(f"{role.key}.function is {function!r}; write module:function")
        if function.startswith(GIVEN):
            raise InputError(f"the function {function} was given from Python; pass it again")
        if function.endswith(".py"):
            function += f":{role.key}"
        module, _, name = function.rpartition(":")
        if not module or not name.isidentifier():
            raise InputError(f"{role.key} function {function!r}: write module:function or file.py")
        path = folder / Path(module if module.endswith(".py") else f"{module}.py").expanduser()
        if module.endswith(".py") or path.is_file():
            return cls(role, path.name, name, parameters, read_bytes(path), path.parent.resolve())
        home = None if _is_shipped(function) else folder.resolve()
        return cls(role, module, name, parameters, home=home)

    def __str__(self) -> str:
        return f"{self.module}:{self.name}"

    @property
    def key(self) -> str:
        """The key of the experiment that names it."""
        return self.role.key

    @property
    def title(self) -> str:
        """How a message names it."""
        return f"{self.key} function {self}"

    @property
    def is_shipped(self) -> bool:
        return _is_shipped(str(self))

    @property
    def import_name(self) -> str:
        return self.module if self.source is None else module_name_of(self.module)

    def listing(self) -> str:
        """The text of a function that was given as an object, where Python still has it."""
        assert self.given
        if isinstance(self.given, Pickled):
            return self.given.listing
        try:
            return textwrap.dedent(inspect.getsource(self.given))
        except (OSError, TypeError):
            return f"# {self.name}: its source is not available\n"

    def portable(self) -> "Function":
        """A copy for other processes. Every run there starts afresh from what was given."""
        if not self.given or isinstance(self.given, Pickled):
            return self
        return replace(self, given=Pickled.of(self.given, self.listing()))

    def load(self, code: UserCode) -> Callable[..., Any]:
        """The function with its parameters filled in. The code's modules must be active."""
        function = self._import()
        parameters = deepcopy(dict(self.parameters))  # a list among them is the run's own too
        self._check_parameters(function)
        if not self.home:  # it is ours
            return partial(function, **parameters)
        code.functions.append((function, parameters))
        return partial(code.reads.call, function, **parameters)

    def _import(self) -> Callable[..., Any]:
        if self.given:
            return self.given.copy() if isinstance(self.given, Pickled) else self.given
        try:
            module = import_module(self.import_name)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {self.title}: {described(error)}") from error
        function: Callable[..., Any] | None = getattr(module, self.name, None)
        if not callable(function):
            members = inspect.getmembers(module, inspect.isfunction)
            own = [name for name, value in members if value.__module__ == module.__name__]
            raise InputError(f"{self.module}: {unknown('function', self.name, own)}")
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


def load_functions(functions: Sequence[Function], code: UserCode) -> dict[str, Callable[..., Any]]:
    """Each function by its key, from one run's own copy of the code."""
    with code.running(0):
        return {each.key: each.load(code) for each in functions}


def homes_of(functions: Sequence[Function]) -> dict[str, Path]:
    """The folder of each function that is the user's, by its key."""
    return {each.key: each.home for each in functions if each.home}


def gather(functions: Sequence[Function]) -> Gathered:
    """Loads the functions once, to check them and to find all the user's code that they can run."""
    code = UserCode(Gathered({}, {}), homes_of(functions), seed=0)
    modules = code.modules
    if not modules.homes:  # all ours
        load_functions(functions, code)
        return Gathered({}, {})
    for each in functions:
        if each.source is not None and each.home:
            source = Source(each.module, each.source, str(each.home / each.module))
            if modules.sources.setdefault(each.import_name, source).text != source.text:
                raise InputError(f"two different files are both called {each.module}; rename one")
        elif each.home and not each.given:
            package, _, _ = each.module.partition(".")
            modules.add(package, even_if_installed=True)
    with Randomness(0).owned(), modules.hiding(imported_users_modules()), modules.active():
        for each in functions:
            each.load(code)
        modules.add_later_imports([each.listing().encode() for each in functions if each.given])
    return code.gathered()


def described(error: BaseException) -> str:
    """An error in words, with the last line of the user's own code that it passed through."""
    text = f"{type(error).__name__}: {error}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users_or_script(frame.f_globals.get("__name__", "")):
            return f"{text} ({Path(frame.f_code.co_filename).name}, line {line})"
    return text


def _is_shipped(function: str) -> bool:
    return re.fullmatch(r"harness\.games\.\w+\.fitness:[a-z]\w*", function) is not None
