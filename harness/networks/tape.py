"""neat-python's node arithmetic, for compiled loops.

A tape is one flat array. Each node on it is `slot, activation, aggregation, bias, response,
number of links`, then `source slot, weight` for each link. Slots index an array of values, which
starts with the inputs and then the outputs.
"""

import math

import numpy as np
from numpy.typing import NDArray

from harness.jit import compiled, shared

Floats = NDArray[np.float64]

ACTIVATIONS = (
    *("sigmoid", "tanh", "relu", "identity", "sin", "gauss", "elu", "lelu", "selu"),
    *("softplus", "clamped", "inv", "log", "exp", "abs", "hat", "square", "cube"),
)
SIGMOID, TANH, RELU, IDENTITY, SIN, GAUSS, ELU, LELU, SELU = range(9)
SOFTPLUS, CLAMPED, INV, LOG, EXP, ABS, HAT, SQUARE, CUBE = range(9, 18)

AGGREGATIONS = ("sum", "product", "max", "min", "maxabs", "median", "mean")
SUM, PRODUCT, MAX, MIN, MAXABS, MEDIAN, MEAN = range(7)


@shared
def run_tape(tape: Floats, values: Floats) -> None:
    at = 0
    while at < len(tape):
        first = at + 6
        end = first + 2 * int(tape[at + 5])
        if tape[at + 2] == SUM:
            total = _sum(tape, values, first, end)
        else:
            total = _aggregate(int(tape[at + 2]), tape, values, first, end)
        z = tape[at + 3] + tape[at + 4] * total
        if tape[at + 1] == SIGMOID:  # kept inline: nearly every node is one
            values[np.uintp(tape[at])] = 1.0 / (1.0 + math.exp(-clamp(5.0 * z, -60.0, 60.0)))
        else:
            values[np.uintp(tape[at])] = _activate(int(tape[at + 1]), z)
        at = end


@compiled
def activate(tape: Floats, values: Floats) -> None:
    """`run_tape`, for callers in Python."""
    run_tape(tape, values)


@shared
def clamp(z: float, low: float, high: float) -> float:
    # Spelt out so that NaN ends up where Python's min and max put it.
    z = z if z < high else high
    return z if z > low else low


@compiled
def _activate(kind: int, z: float) -> float:
    if kind == TANH:
        return math.tanh(clamp(2.5 * z, -60.0, 60.0))
    if kind == RELU:
        return z if z > 0.0 else 0.0
    if kind == IDENTITY:
        return z
    if kind == SIN:
        return math.sin(clamp(5.0 * z, -60.0, 60.0))
    if kind == GAUSS:
        return math.exp(-5.0 * clamp(z, -3.4, 3.4) ** 2)
    if kind == ELU:
        return z if z > 0.0 else math.exp(z) - 1
    if kind == LELU:
        return z if z > 0.0 else 0.005 * z
    if kind == SELU:
        scale, alpha = 1.0507009873554805, 1.6732632423543772
        return scale * z if z > 0.0 else scale * alpha * (math.exp(z) - 1)
    if kind == SOFTPLUS:
        return 0.2 * math.log(1 + math.exp(clamp(5.0 * z, -60.0, 60.0)))
    if kind == CLAMPED:
        return clamp(z, -1.0, 1.0)
    if kind == INV:
        return 1.0 / z if z != 0.0 else 0.0
    if kind == LOG:
        return math.log(z if z > 1e-7 else 1e-7)
    if kind == EXP:
        return math.exp(clamp(z, -60.0, 60.0))
    if kind == ABS:
        return abs(z)
    if kind == HAT:
        return 1 - abs(z) if abs(z) < 1 else 0.0
    return z * z if kind == SQUARE else math.pow(z, 3.0)


@shared
def _term(tape: Floats, values: Floats, link: int) -> float:
    # Unsigned indices spare numba its check for negative ones.
    term: float = values[np.uintp(tape[np.uintp(link)])] * tape[np.uintp(link + 1)]
    return term


@shared
def _sum(tape: Floats, values: Floats, link: int, end: int) -> float:
    total = 0.0
    while link < end:
        total += _term(tape, values, link)
        link += 2
    return total


@compiled
def _aggregate(kind: int, tape: Floats, values: Floats, first: int, end: int) -> float:
    count = (end - first) // 2
    if count == 0:
        return 1.0 if kind == PRODUCT else 0.0
    if kind == MEAN:
        return _sum(tape, values, first, end) / count
    if kind == MEDIAN:
        low = _ranked(tape, values, first, end, (count - 1) // 2)
        return low if count % 2 else (low + _ranked(tape, values, first, end, count // 2)) / 2.0
    result = _term(tape, values, first)
    for link in range(first + 2, end, 2):
        term = _term(tape, values, link)
        if kind == PRODUCT:
            result *= term
        elif (
            (kind == MAX and term > result)
            or (kind == MIN and term < result)
            or (kind == MAXABS and abs(term) > abs(result))
        ):
            result = term
    return result


@shared
def _ranked(tape: Floats, values: Floats, first: int, end: int, rank: int) -> float:
    """The term that sorting would put at `rank`, found without allocating."""
    result = -math.inf
    for link in range(first, end, 2):
        term, smaller = _term(tape, values, link), 0
        for other in range(first, end, 2):
            smaller += _term(tape, values, other) < term
        if smaller <= rank and term > result:
            result = term
    return result
