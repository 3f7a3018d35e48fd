"""Finds the fitness function that an experiment names, and guards its results."""

import inspect
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any

from harness.errors import InputError, unknown
from harness.experiments.fingerprint import fingerprint
from harness.experiments.user_code import Gatherer, Modules, Source
from harness.files.reading import read_bytes
from harness.games.base import Outcome
from harness.randomness import Randomness
from harness.seeds import Stream, derive

LARGEST = 1e100  # so that sums of results stay finite


@dataclass(frozen=True)
class Fitness:
    """A function's name and arguments. Nothing is imported or run until `load`."""

    module: str  # importable, or the name of the file that `source` came from
    name: str
    parameters: Mapping[str, Any]
    source: bytes | None = None
    home: Path | None = field(default=None, compare=False)  # where its imports are sought

    @classmethod
    def locate(cls, function: str, parameters: Mapping[str, Any], folder: Path) -> "Fitness":
        """Reads `module:function`, `file.py:function` or `file.py`, relative to `folder`."""
        if function.endswith(".py"):
            function += ":fitness"
        module, _, name = function.rpartition(":")
        if not module or not name.isidentifier():
            raise InputError(f"fitness function {function!r}: write module:function or file.py")
        path = folder / Path(module if module.endswith(".py") else f"{module}.py").expanduser()
        is_file = module.endswith(".py") or path.is_file()
        if is_file:
            return cls(path.name, name, parameters, read_bytes(path), path.parent.resolve())
        return cls(
            module, name, parameters, None, None if is_shipped(function) else folder.resolve()
        )

    def __str__(self) -> str:
        return f"{self.module}:{self.name}"

    @property
    def import_name(self) -> str:
        # A file may be called anything, even what a library is.
        return self.module if self.source is None else re.sub(r"\W", "_", f"user {self.module}")

    def load(self) -> Callable[[Outcome], float]:
        """To be called while the run's `UserCode` is running."""
        function, parameters = self._import(), dict(self.parameters)
        self._check_parameters(function)

        def guarded(outcome: Outcome) -> float:
            try:
                result = function(outcome, **parameters)
                is_number = type(result) is float or isinstance(result, Real)
                if is_number and abs(result) <= LARGEST:
                    return float(result)
            except (Exception, SystemExit) as error:
                raise InputError(
                    f"fitness function {self} raised {error!r} on {outcome}"
                ) from error
            raise InputError(
                f"fitness function {self} returned {result!r} for {outcome}; "
                f"it must return a finite number, no larger than {LARGEST:g}"
            )

        return guarded

    def _import(self) -> Callable[..., Any]:
        try:
            module = import_module(self.import_name)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load fitness function {self}: {error!r}") from error
        function: Callable[..., Any] | None = getattr(module, self.name, None)
        if not callable(function):
            own = [
                name
                for name, value in inspect.getmembers(module, inspect.isfunction)
                if value.__module__ == module.__name__
            ]
            raise InputError(f"{self.module}: {unknown('function', self.name, own)}")
        return function

    def _check_parameters(self, function: Callable[..., Any]) -> None:
        signature = inspect.signature(function)
        declared = dict(list(signature.parameters.items())[1:])
        takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
        for key, value in self.parameters.items():
            if key not in declared and not takes_any:
                raise InputError(f"fitness function {self}: {unknown('parameter', key, declared)}")
            wants_number = key in declared and type(declared[key].default) in (int, float)
            if wants_number and not (type(value) in (int, float) and math.isfinite(value)):
                raise InputError(f"fitness.{key} is {value!r}; give a finite number")
        try:
            signature.bind(None, **self.parameters)
        except TypeError as error:
            raise InputError(f"fitness function {self} must take an outcome: {error}") from None


def gather(functions: Sequence[Fitness]) -> dict[str, Source]:
    """Loads the functions, and returns all the user's code that they can run."""
    gatherer = Gatherer({}, [each.home for each in functions if each.home])
    for each in functions:
        if each.source is not None and each.home:
            source = Source(each.module, each.source, str(each.home / each.module))
            gatherer.sources[each.import_name] = source
        elif each.home:
            gatherer.add_package(each.module.partition(".")[0])
    with Randomness(0).owned(), gatherer.active():
        for each in functions:
            each.load()
        gatherer.add_later_imports()
    return gatherer.sources


class UserCode:
    """One run's own copy of the user's modules, and of the random generators that they call."""

    def __init__(self, sources: Mapping[str, Source], homes: Sequence[Path], seed: int) -> None:
        self.modules, self.seed = Modules(sources, homes), seed
        self.clean = ""  # the modules' fingerprint once loaded, in generation 0

    @contextmanager
    def running(self, generation: int) -> Iterator[None]:
        if not self.modules.sources:
            yield
            return
        seed = derive(Stream.USER_CODE, self.seed, generation)
        with Randomness(seed).owned(), self.modules.active():
            yield
            if generation == 0:
                self.clean = self._fingerprint()

    def has_hidden_state(self) -> bool:
        """Whether the code remembers anything, which a checkpoint would not hold."""
        with self.modules.active():
            return bool(self.clean) and self._fingerprint() != self.clean

    def _fingerprint(self) -> str:
        return fingerprint([sys.modules.get(name) for name in sorted(self.modules.sources)])


def is_shipped(function: str) -> bool:
    return re.fullmatch(r"harness\.games\.\w+\.fitness:[a-z]\w*", function) is not None
