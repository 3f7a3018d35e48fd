"""What can be known of the sensors without playing: their limits, and which are linear."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from harness.core.formula import ABS, ADD, DIVIDE, MULTIPLY, OUTPUT, SUBTRACT, Program, apply
from harness.core.tape import Floats

Known = TypeVar("Known")


class Limits(NamedTuple):
    """The lowest and the highest that a value can be."""

    low: float
    high: float


def _sensors_from(
    program: Program, slots: list[Known], operate: Callable[[int, Known, Known], Known]
) -> list[Known]:
    """Runs the program on what is known of each slot, in place of its value."""
    sensors = []
    for operation, target, left, right in program.rows.tolist():
        if operation == OUTPUT:
            sensors.append(slots[left])
        else:
            slots[target] = operate(operation, slots[left], slots[right])
    return sensors


def bounds(program: Program, quantities: Sequence[tuple[float, float]]) -> list[Limits]:
    """Limits that each sensor cannot pass, given those of the quantities."""
    slots = [Limits(value, value) for value in program.start.tolist()]
    slots[: len(quantities)] = map(Limits._make, quantities)
    return _sensors_from(program, slots, _limits_of)


def _limits_of(operation: int, a: Limits, b: Limits) -> Limits:
    corners = [apply(operation, *corner) for corner in product(a, b)]
    may_divide_by_zero = operation == DIVIDE and b.low <= 0 <= b.high
    if may_divide_by_zero or any(map(math.isnan, corners)):
        return Limits(-math.inf, math.inf)
    if operation == ABS and a.low < 0 < a.high:
        return Limits(0, max(corners))
    return Limits(min(corners), max(corners))


def linear_forms(program: Program, quantities: int) -> list[Floats | None]:
    """Each sensor as a factor for each quantity and then a constant, if it can be written so."""
    forms: list[Floats | None] = [np.append(np.zeros(quantities), value) for value in program.start]
    forms[:quantities] = np.eye(quantities, quantities + 1)
    with np.errstate(all="ignore"):
        return _sensors_from(program, forms, _linear_form_of)


def _linear_form_of(operation: int, a: Floats | None, b: Floats | None) -> Floats | None:
    if a is None or b is None:
        return None
    if operation in (ADD, SUBTRACT):
        return a + b if operation == ADD else a - b
    if operation == MULTIPLY and _is_constant(a):
        return float(a[-1]) * b
    if operation in (MULTIPLY, DIVIDE) and _is_constant(b):
        return np.array([apply(operation, factor, b[-1]) for factor in a])
    return None


def _is_constant(form: Floats) -> bool:
    return not form[:-1].any()
