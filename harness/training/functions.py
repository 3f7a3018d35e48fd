"""One run's fitness and combine functions. A fault in either is a message that names it."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from numbers import Real
from typing import Any

from harness.config.experiment import Experiment
from harness.config.functions import Function
from harness.core.game import Outcome
from harness.core.scoring import Combine, Fitness, Member
from harness.errors import InputError, described

LARGEST = 1e100  # so that sums of results stay finite


class LoadedFunctions:
    """An experiment's functions by their keys, with a fresh import of any that are the user's."""

    def __init__(self, experiment: Experiment) -> None:
        self.code = None
        codes = [function.code for function in experiment.functions if function.code]
        if codes:
            from harness.usercode.loaded import LoadedCode

            self.code = LoadedCode(codes, experiment.seed)
        with self.running(0):
            self.by_key = {function.key: function.load() for function in experiment.functions}
        self._first_state: object = None
        # A class may keep state anywhere, and pickling its config to look would use up a node id.
        self._has_remembered = bool(experiment.classes)

    def running(self, generation: int) -> AbstractContextManager[None]:
        """The user's functions are called only inside this, or `importable`."""
        return self.code.running(generation) if self.code else nullcontext()

    def importable(self) -> AbstractContextManager[None]:
        """As `running`, but the random generators stay the caller's."""
        return self.code.modules.active() if self.code else nullcontext()

    def has_remembered(self) -> bool:
        """Whether the user's code has changed any state of its own since this was first asked."""
        if self.code and not self._has_remembered:
            state = self.code.state(self.by_key)
            self._first_state = self._first_state or state
            self._has_remembered = state != self._first_state
        return self._has_remembered


def guarded_fitness(function: Function, loaded: Callable[..., Any]) -> Fitness:
    """`loaded` is what `function.load` gave. It must return a finite number."""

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
    """The same for a function that must return such a number for each network, in their order."""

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
        return [_number(function, each, "a network") for each in results]

    return combine


def _number(function: Function, result: object, case: object) -> float:
    if isinstance(result, Real) and -LARGEST <= result <= LARGEST:  # type: ignore[operator]
        return float(result)
    raise InputError(
        f"{function.title} returned {result!r} for {case}; "
        f"it must return a finite number, no larger than {LARGEST:g}"
    )
