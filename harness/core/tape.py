"""neat-python's node arithmetic, for compiled loops.

A tape is one flat array. Each node on it is `slot, activation, aggregation, bias, response,
number of links`, then `source slot, weight` for each link. Slots index an array of values, which
starts with the inputs and then the outputs.
"""

import math

import numpy as np
from numpy.typing import NDArray

from harness.core.jit import compiled, shared

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# A function's code on a tape is its place in its list.
ACTIVATIONS = (
    *("sigmoid", "tanh", "relu", "identity", "sin", "gauss", "elu", "lelu", "selu"),
    *("softplus", "clamped", "inv", "log", "exp", "abs", "hat", "square", "cube"),
)
SIGMOID, TANH, RELU, IDENTITY, SIN, GAUSS, ELU, LELU, SELU = range(9)
SOFTPLUS, CLAMPED, INV, LOG, EXP, ABS, HAT, SQUARE, CUBE = range(9, 18)

AGGREGATIONS = ("sum", "product", "max", "min", "maxabs", "median", "mean")
SUM, PRODUCT, MAX, MIN, MAXABS, MEDIAN, MEAN = range(7)


@shared
def run_tape(tape: Floats, values: Floats, lanes: int) -> None:
    """Evaluates `lanes` sets of inputs at once. Slot s of lane l is values[s * lanes + l]."""
    at = 0
    every_lane = range(np.uintp(0), np.uintp(lanes))  # unsigned: no check for < 0
    while at < len(tape):
        first = at + 6
        end = first + 2 * int(tape[at + 5])
        node = np.uintp(int(tape[at]) * lanes)
        bias = tape[at + 3]
        response = tape[at + 4]
        if tape[at + 2] == SUM:
            for lane in every_lane:
                values[node + lane] = 0.0
            for link in range(first, end, 2):
                source = np.uintp(int(tape[link]) * lanes)
                weight = tape[link + 1]
                for lane in every_lane:
                    values[node + lane] += values[source + lane] * weight
        else:
            kind = int(tape[at + 2])
            links = tape[first:end]
            for lane in every_lane:
                values[node + lane] = _aggregate(kind, links, values[lane::lanes])
        kind = int(tape[at + 1])
        for lane in every_lane:
            z = bias + response * values[node + lane]
            if kind == SIGMOID:  # kept inline: nearly every node is one
                values[node + lane] = 1.0 / (1.0 + math.exp(-clamp(5.0 * z, -60.0, 60.0)))
            else:
                values[node + lane] = _activate(kind, z)
        at = end


@compiled
def activate(tape: Floats, values: Floats) -> None:
    """`run_tape`, for callers in Python."""
    run_tape(tape, values, 1)


@shared
def clamp(z: float, low: float, high: float) -> float:
    """Keeps z within limits. It is spelt out so that NaN ends where min and max would put it."""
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
        scale = 1.0507009873554805
        alpha = 1.6732632423543772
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


@compiled
def _aggregate(kind: int, links: Floats, values: Floats) -> float:
    count = len(links) // 2
    if count == 0:
        return 1.0 if kind == PRODUCT else 0.0
    if kind == MEDIAN:
        low = _ranked(links, values, (count - 1) // 2)
        return low if count % 2 else (low + _ranked(links, values, count // 2)) / 2.0
    result = _term(links, values, 0)
    for link in range(1, count):
        term = _term(links, values, link)
        if kind == PRODUCT:
            result *= term
        elif kind == MEAN:
            result += term
        elif (
            (kind == MAX and term > result)
            or (kind == MIN and term < result)
            or (kind == MAXABS and abs(term) > abs(result))
        ):
            result = term
    return result / count if kind == MEAN else result


@shared
def _term(links: Floats, values: Floats, link: int) -> float:
    term: float = values[int(links[2 * link])] * links[2 * link + 1]
    return term


@shared
def _ranked(links: Floats, values: Floats, rank: int) -> float:
    """The term that sorting would put at `rank`, found without allocating."""
    result = -math.inf
    for link in range(len(links) // 2):
        term = _term(links, values, link)
        smaller = 0
        for other in range(len(links) // 2):
            smaller += _term(links, values, other) < term
        if smaller <= rank and term > result:
            result = term
    return result
