"""Wraps the fitness and combine functions, so that a fault in one is a message that names it."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from numbers import Real
from typing import Any

from harness.core.game import Outcome
from harness.core.scoring import Combine, Fitness, Member
from harness.errors import InputError
from harness.usercode.functions import Function, described

LARGEST = 1e100  # so that sums of results stay finite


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
