"""From a network's outputs to an action."""

import math
from collections.abc import Sequence

import numpy as np

from harness.core.decision import Amounts
from harness.core.formula import Rows, run_program, sensor_count
from harness.core.jit import compiled_step, shared
from harness.core.tape import Floats, clamp, run_tape

LARGEST, THRESHOLD, SCALED, BUTTONS, DIALS = range(5)
NOT_A_NUMBER = -1
# A rule is one array: these numbers, then two more for each output, and then the action if that
# is a list. The two are a Box's lowest and highest value, or a dial and one of its values.
KIND, OUTPUTS, FLOOR, CEILING, LIMITS = range(5)


def choice_rule(outputs: int) -> Floats:
    """One output a choice. The largest wins, and of equals the first."""
    return np.array([LARGEST, outputs, 0, 0], np.float64)


def threshold_rule(threshold: float) -> Floats:
    """One output, which takes the second of two choices when it is at least the threshold."""
    return np.array([THRESHOLD, 1, threshold, 0], np.float64)


def scaling_rule(
    outputs: tuple[float, float], low: Sequence[float], high: Sequence[float]
) -> Floats:
    """A rule that stretches the range `outputs` over each range of a Box, and clips beyond it."""
    return np.array([SCALED, len(low), *outputs, *low, *high, *low], np.float64)


def buttons_rule(count: int, threshold: float) -> Floats:
    """One output a button, which is pressed when that is at least the threshold."""
    return np.array([BUTTONS, count, threshold, 0, *[0] * 3 * count], np.float64)


def dials_rule(dials: Sequence[Sequence[int]]) -> Floats:
    """One output for each value of each dial. On each, the largest wins."""
    owners = [dial for dial, values in enumerate(dials) for _ in values]
    values = [value for dial in dials for value in dial]
    return np.array([DIALS, len(values), 0, 0, *owners, *values, *[0] * len(dials)], np.float64)


def described_scaling(
    outputs: tuple[float, float], low: Sequence[float], high: Sequence[float]
) -> Amounts:
    """What `decide` does under a scaling rule."""
    floor, ceiling = outputs
    share = f"({{output}} - {floor}) / {ceiling - floor}".replace("- -", "+ ")
    expressions = [
        f"{{clamp}}({least} + {share} * {most - least}, {least}, {most})"
        for least, most in zip(low, high, strict=True)
    ]
    phrase = f"stretches each output from {floor:g} to {ceiling:g} over the range of its action"
    return Amounts(expressions, phrase)


def listed_action(rule: Floats) -> Floats:
    """The part of a rule in which `decide` leaves an action that is a list."""
    return rule[LIMITS + 2 * int(rule[OUTPUTS]) :]


@shared
def decide(rule: Floats, values: Floats, first: int) -> int:
    """The choice that the outputs make, which start at `values[first]`. For a list it is 0."""
    count = int(rule[OUTPUTS])
    if rule[KIND] == THRESHOLD:
        return 1 if values[first] >= rule[FLOOR] else 0
    best = 0
    for index in range(count):
        if rule[KIND] == SCALED:
            share = (values[first + index] - rule[FLOOR]) / (rule[CEILING] - rule[FLOOR])
            low = rule[LIMITS + index]
            high = rule[LIMITS + count + index]
            rule[LIMITS + 2 * count + index] = clamp(low + share * (high - low), low, high)
        elif rule[KIND] == BUTTONS:
            rule[LIMITS + 2 * count + index] = 1 if values[first + index] >= rule[FLOOR] else 0
        elif rule[KIND] == DIALS:
            dial = rule[LIMITS + index]
            is_first = index == 0 or dial != rule[LIMITS + best]
            if is_first or values[first + index] > values[first + best]:
                best = index
                rule[LIMITS + 2 * count + int(dial)] = rule[LIMITS + count + index]
        elif values[first + index] > values[first + best]:
            best = index
    return best if rule[KIND] == LARGEST else 0


@compiled_step
def respond(
    work: Floats, sensors: Rows, tape: Floats, values: Floats, rule: Floats, observations: int
) -> int:
    """A network's whole turn, once the observation is in `work`. It may say `NOT_A_NUMBER`."""
    for slot in range(observations):
        if math.isnan(work[slot]):
            return NOT_A_NUMBER
    run_program(sensors, work, values)
    run_tape(tape, values, 1)
    return decide(rule, values, sensor_count(sensors))
