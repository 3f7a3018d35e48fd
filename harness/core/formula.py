"""Sensors as formulas: parsed into data, and never run as Python.

All of a network's formulas become one program. Each row of it is `operation, target, left, right`.
The last three are slots of a work array, which starts with the game's quantities and also holds
the constants.
"""

import ast
import warnings
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.core.jit import compiled, shared
from harness.core.tape import Floats
from harness.errors import unknown

Rows = NDArray[np.uint32]
MAX_LENGTH = 500
MAX_DEPTH = 30
OUTPUT, ADD, SUBTRACT, MULTIPLY, DIVIDE, ABS, MIN, MAX = range(8)
_OPERATORS = {ast.Add: ADD, ast.Sub: SUBTRACT, ast.Mult: MULTIPLY, ast.Div: DIVIDE}
_FUNCTIONS = {"abs": ABS, "min": MIN, "max": MAX}
_TYPOGRAPHY = str.maketrans("−–×÷\u00a0\n\t", "--*/   ")


class Program(NamedTuple):
    """The formulas of all a network's sensors."""

    rows: Rows
    start: Floats  # the work array, with its constants in place
    reads: frozenset[str]  # the quantities that it depends on
    sensors: int

    def blank_work(self) -> Floats:
        """A work array of one's own."""
        return self.start.copy()

    def read(self, quantities: Sequence[float]) -> list[float]:
        """The sensors' values, for a caller in Python."""
        work = self.blank_work()
        work[: len(quantities)] = quantities
        inputs = np.empty(self.sensors)
        _run_program(self.rows, work, inputs)
        values: list[float] = inputs.tolist()
        return values


@shared
def apply(operation: int, a: float, b: float) -> float:
    """One operation. Dividing by zero gives 0, and `ABS` ignores b."""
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
    if operation == MIN:
        return b if b < a else a
    return b if b > a else a


@shared
def run_program(rows: Rows, work: Floats, inputs: Floats) -> None:
    """Fills in a network's inputs, once the quantities are in `work`."""
    for at in range(np.uintp(0), np.uintp(len(rows))):
        if rows[at, 0] == OUTPUT:
            inputs[rows[at, 1]] = work[rows[at, 2]]
        else:
            work[rows[at, 1]] = apply(rows[at, 0], work[rows[at, 2]], work[rows[at, 3]])


@compiled
def _run_program(rows: Rows, work: Floats, inputs: Floats) -> None:
    run_program(rows, work, inputs)


@shared
def run_program_in_lanes(rows: Rows, work: Floats, inputs: Floats, lanes: int) -> None:
    """The same for many states: `work` has a row a slot, and `inputs` is laid out for a tape."""
    for at in range(len(rows)):
        operation = rows[at, 0]
        lefts = work[rows[at, 2]]
        rights = work[rows[at, 3]]
        target = inputs[rows[at, 1] * lanes :] if operation == OUTPUT else work[rows[at, 1]]
        for lane in range(np.uintp(0), np.uintp(lanes)):
            a = lefts[lane]
            target[lane] = a if operation == OUTPUT else apply(operation, a, rights[lane])


@shared
def sensor_count(rows: Rows) -> int:
    """The last row of a program fills in the last input."""
    return np.intp(rows[-1, 1]) + 1 if len(rows) else 0  # type: ignore[return-value]


def parse(formula: str) -> ast.expr:
    """A formula's syntax tree. Text that has none raises ValueError."""
    text = formula.translate(_TYPOGRAPHY).strip()
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a formula may have {MAX_LENGTH} characters, not {len(text):,}")
    if text.count("(") != text.count(")"):
        raise ValueError(
            f"{text!r}: its brackets do not match. In a list, a formula with a comma needs quotes"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            # Python would skip all that follows a #, but stops at a ?.
            return ast.parse(text.replace("#", "?"), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = getattr(error, "offset", None) or len(text)
        raise ValueError(f"{text!r}, at character {place}: this is not a formula") from None


def written_out(formula: str, names: Mapping[str, str]) -> str:
    """The formula in one standard spelling, with each of these names replaced by its own."""

    class Expander(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return self.visit(parse(names[node.id])) if node.id in names else node

    return ast.unparse(Expander().visit(parse(formula)))


def compile_formulas(
    formulas: Sequence[str], quantities: Sequence[str], names: Mapping[str, str | float]
) -> Program:
    """One program for these formulas. `names` are the game's shipped sensors and its constants.

    Raises:
        ValueError: A formula is wrong. The message says where.
    """
    compiler = _Compiler(quantities, names)
    results = [compiler.visit(parse(formula), formula, 0) for formula in formulas]
    for index, result in enumerate(results):
        slot = compiler.slot_of(result)
        compiler.rows.append(_Instruction(OUTPUT, index, slot, slot))
    used = {slot for row in compiler.rows for slot in (row.left, row.right)}
    reads = frozenset(name for slot, name in enumerate(quantities) if slot in used)
    rows = np.array(compiler.rows, np.uint32).reshape(-1, 4)
    return Program(rows, np.array(compiler.start), reads, len(formulas))


class _Instruction(NamedTuple):
    operation: int
    target: int
    left: int
    right: int


class _Slot(NamedTuple):
    """A place in the work array, for a value that is known only during play."""

    number: int


_Value = _Slot | float


class _Compiler:
    """Turns syntax trees into rows. It works out constants at once, and nothing twice."""

    def __init__(self, quantities: Sequence[str], names: Mapping[str, str | float]) -> None:
        self.quantities = quantities
        self.names = names
        self.rows: list[_Instruction] = []
        self.start = [0.0] * len(quantities)
        self.constants: dict[str, int] = {}  # each one's slot, by its digits, so that -0 is not 0
        self.results: dict[tuple[int, int, int], int] = {}  # by the operation and its two slots

    def visit(self, node: ast.expr, formula: str, depth: int) -> _Value:
        """Adds the rows that compute this part of `formula`, and returns its value."""

        def part(child: ast.expr) -> _Value:
            return self.visit(child, formula, depth + 1)

        problem = "write only numbers, names, + - * /, brackets, abs(a), min(a, b) and max(a, b)"
        match node:
            case _ if depth > MAX_DEPTH:
                problem = f"operations are nested more than {MAX_DEPTH} deep"
            case ast.Constant(value=bool()):
                pass
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
                return float(number)
            case ast.Name(id=name) if name in self.quantities:
                return _Slot(self.quantities.index(name))
            case ast.Name(id=name) if name in self.names:
                meaning = str(self.names[name])
                return self.visit(parse(meaning), meaning, 0)
            case ast.Name(id=name):
                problem = unknown("sensor", name, [*self.quantities, *self.names])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                factor = -1.0 if isinstance(sign, ast.USub) else 1.0
                return self._emit(MULTIPLY, part(operand), factor)
            case ast.BinOp(op=operator, left=left, right=right) if type(operator) in _OPERATORS:
                return self._emit(_OPERATORS[type(operator)], part(left), part(right))
            case ast.Call(func=ast.Name(id=name)) if name not in _FUNCTIONS:
                problem = unknown("function", name, _FUNCTIONS)
            case ast.Call(func=ast.Name(id="abs"), args=[only], keywords=[]):
                return self._emit(ABS, part(only), 0.0)
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=[_, _, *_], keywords=[]):
                return reduce(partial(self._emit, _FUNCTIONS[name]), map(part, node.args))
        raise ValueError(f"{formula.strip()!r}, at character {node.col_offset + 1}: {problem}")

    def slot_of(self, value: _Value) -> int:
        """Where the value is. A constant gets a slot when it first needs one."""
        if isinstance(value, _Slot):
            return value.number
        if value.hex() not in self.constants:
            self.constants[value.hex()] = self._new_slot(value)
        return self.constants[value.hex()]

    def _emit(self, operation: int, a: _Value, b: _Value) -> _Value:
        if isinstance(a, float) and isinstance(b, float):
            return apply(operation, a, b)
        left = self.slot_of(a)
        right = self.slot_of(b)
        key = (operation, left, right)
        if key not in self.results:
            self.results[key] = self._new_slot(0.0)
            self.rows.append(_Instruction(operation, self.results[key], left, right))
        return _Slot(self.results[key])

    def _new_slot(self, start: float) -> int:
        self.start.append(start)
        return len(self.start) - 1
