"""Sensors as formulas: parsed into data, and never run as Python.

All of a network's formulas become one program. Each row of it is `operation, target, left, right`.
The last three are slots of a work array, which starts with the game's quantities and also holds
the constants.
"""

import ast
import math
import warnings
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.core.jit import shared
from harness.core.tape import Floats
from harness.errors import unknown

Rows = NDArray[np.uint32]
MAX_LENGTH, MAX_DEPTH = 500, 30
OUTPUT, ADD, SUBTRACT, MULTIPLY, DIVIDE, ABS, MIN, MAX = range(8)
_OPERATORS = {ast.Add: ADD, ast.Sub: SUBTRACT, ast.Mult: MULTIPLY, ast.Div: DIVIDE}
_FUNCTIONS = {"abs": ABS, "min": MIN, "max": MAX}
_TYPOGRAPHY = str.maketrans("−–×÷\u00a0\n\t", "--*/   ")


class Program(NamedTuple):
    rows: Rows
    start: Floats  # the work array, with its constants in place
    reads: frozenset[str]  # the quantities that it depends on

    def blank_work(self) -> Floats:
        return self.start.copy()


@shared
def apply(operation: int, a: float, b: float) -> float:
    if operation == SUBTRACT:
        return a - b
    if operation == DIVIDE:
        return a / b if b != 0 else 0.0
    if operation == ADD:
        return a + b
    if operation == MULTIPLY:
        return a * b
    if operation == ABS:
        return abs(a)
    return b if (b < a if operation == MIN else b > a) else a


@shared
def run_program(rows: Rows, work: Floats, inputs: Floats) -> None:
    """Fills in a network's inputs, once the quantities are in `work`."""
    for at in range(np.uintp(0), np.uintp(len(rows))):
        if rows[at, 0] == OUTPUT:
            inputs[rows[at, 1]] = work[rows[at, 2]]
        else:
            work[rows[at, 1]] = apply(rows[at, 0], work[rows[at, 2]], work[rows[at, 3]])


@shared
def run_program_in_lanes(rows: Rows, work: Floats, inputs: Floats, lanes: int) -> None:
    """The same for many states: `work` has a row a slot, and `inputs` is laid out for a tape."""
    for at in range(len(rows)):
        operation, lefts, rights = rows[at, 0], work[rows[at, 2]], work[rows[at, 3]]
        target = inputs[rows[at, 1] * lanes :] if operation == OUTPUT else work[rows[at, 1]]
        for lane in range(np.uintp(0), np.uintp(lanes)):
            a = lefts[lane]
            target[lane] = a if operation == OUTPUT else apply(operation, a, rights[lane])


@shared
def sensor_count(rows: Rows) -> int:
    return np.intp(rows[-1, 1]) + 1 if len(rows) else 0  # type: ignore[return-value]


def parse(formula: str) -> ast.expr:
    text = formula.translate(_TYPOGRAPHY).strip()
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a formula may have {MAX_LENGTH} characters, not {len(text):,}")
    if text.count("(") != text.count(")"):
        raise ValueError(
            f"{text!r}: its brackets do not match. In a list, a formula with a comma needs quotes"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.replace("#", "?"), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = getattr(error, "offset", None) or len(text)
        raise ValueError(f"{text!r}, at character {place}: this is not a formula") from None


def compile_formulas(
    formulas: Sequence[str], quantities: Sequence[str], names: Mapping[str, str | float]
) -> Program:
    """`names` are the shipped sensors, and the constants of this game."""
    rows: list[tuple[int, ...]] = []
    slots: dict[object, int] = {name: slot for slot, name in enumerate(quantities)}

    def slot_of(value: int | float) -> int:
        """An int is a slot already, and a float is a constant."""
        return value if isinstance(value, int) else slots.setdefault((value.hex(),), len(slots))

    def emit(operation: int, a: int | float, b: int | float) -> int | float:
        if isinstance(a, float) and isinstance(b, float):
            return apply(operation, a, b)
        if (key := (operation, slot_of(a), slot_of(b))) not in slots:
            rows.append((operation, slots.setdefault(key, len(slots)), *key[1:]))
        return slots[key]

    def visit(node: ast.expr, formula: str, depth: int) -> int | float:
        problem = "write only numbers, names, + - * /, brackets, abs(a), min(a, b) and max(a, b)"
        match node:
            case _ if depth > MAX_DEPTH:
                problem = f"operations are nested more than {MAX_DEPTH} deep"
            case ast.Constant(value=int() | float() as number) if (
                abs(number) < 1e300 and type(number) is not bool
            ):
                return float(number)
            case ast.Name(id=name) if name in quantities:
                return slots[name]
            case ast.Name(id=name) if name in names:
                meaning = str(names[name])
                return visit(parse(meaning), meaning, 0)
            case ast.Name(id=name):
                problem = unknown("sensor", name, [*quantities, *names])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                factor = -1.0 if isinstance(sign, ast.USub) else 1.0
                return emit(MULTIPLY, visit(operand, formula, depth + 1), factor)
            case ast.BinOp(op=operator, left=left, right=right) if type(operator) in _OPERATORS:
                a, b = (visit(each, formula, depth + 1) for each in (left, right))
                return emit(_OPERATORS[type(operator)], a, b)
            case ast.Call(func=ast.Name(id=name)) if name not in _FUNCTIONS:
                problem = unknown("function", name, _FUNCTIONS)
            case ast.Call(func=ast.Name(id=name), args=[first, *others], keywords=[]) if (
                name == "abs"
            ) != bool(others):
                result = visit(first, formula, depth + 1)
                for other in [visit(each, formula, depth + 1) for each in others] or [0.0]:
                    result = emit(_FUNCTIONS[name], result, other)
                return result
        raise ValueError(f"{formula.strip()!r}, at character {node.col_offset + 1}: {problem}")

    results = [visit(parse(formula), formula, 0) for formula in formulas]
    rows += [(OUTPUT, index, slot_of(each), slot_of(each)) for index, each in enumerate(results)]
    used = {slot for row in rows for slot in row[2:]}
    reads = frozenset(name for slot, name in enumerate(quantities) if slot in used)
    start = [
        float.fromhex(key[0]) if isinstance(key, tuple) and len(key) == 1 else 0.0 for key in slots
    ]
    return Program(np.array(rows, np.uint32).reshape(-1, 4), np.array(start), reads)


def bounds(program: Program, ranges: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Limits that each sensor cannot pass, given those of the quantities."""
    known, found = [*ranges, *((each, each) for each in program.start.tolist()[len(ranges) :])], []
    for operation, target, left, right in program.rows.tolist():
        a, b = known[left], known[right]
        corners = [apply(operation, *each) for each in product(a, b)]
        if operation == OUTPUT:
            found.append(a)
        elif (operation == DIVIDE and b[0] <= 0 <= b[1]) or any(map(math.isnan, corners)):
            known[target] = (-math.inf, math.inf)
        else:
            crosses_zero = operation == ABS and a[0] < 0 < a[1]
            known[target] = (0 if crosses_zero else min(corners), max(corners))
    return found
