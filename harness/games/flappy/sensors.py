"""What a bird can be told. To add a sensor, add its name and its line in `sense`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from harness.core.jit import shared
from harness.core.tape import Floats, run_tape
from harness.games.flappy.rules import HEIGHT, Sight

Ints = NDArray[np.int64]

SENSORS = (
    *("offset", "speed", "distance", "thrusting", "height", "gap_height", "gap_size"),
    *("following_offset", "bird_y", "gap_bottom", "gap_centre", "half_opening"),
)
OFFSET, SPEED, DISTANCE, THRUSTING, BIRD_HEIGHT, GAP_HEIGHT, GAP_SIZE = range(7)
FOLLOWING_OFFSET, BIRD_Y, GAP_BOTTOM, GAP_CENTRE, HALF_OPENING = range(7, 12)
LOOKING_AHEAD = {"following_offset"}


def sensor_codes(names: Sequence[str]) -> Ints:
    return np.array([SENSORS.index(name) for name in names], np.int64)


@shared
def sense(sensor: int, sight: Sight, opening: int) -> float:
    centre = sight.top + opening / 2
    if sensor == OFFSET:
        return (sight.y - centre) / 50
    if sensor == SPEED:
        return sight.velocity / 10
    if sensor == DISTANCE:
        return sight.distance / 144
    if sensor == THRUSTING:
        return 1.0 if sight.thrusting else 0.0
    if sensor == BIRD_HEIGHT:
        return 1 - sight.y / (HEIGHT / 2)
    if sensor == GAP_HEIGHT:
        return (160 - centre) / 80
    if sensor == GAP_SIZE:
        return opening / 100
    if sensor == FOLLOWING_OFFSET:
        return (sight.y - sight.following_top - opening / 2) / 50
    if sensor == BIRD_Y:
        return float(sight.y)
    if sensor == GAP_BOTTOM:
        return float(sight.top + opening)
    return centre if sensor == GAP_CENTRE else opening / 2


@shared
def flaps(
    sight: Sight, opening: int, sensors: Ints, threshold: float, tape: Floats, values: Floats
) -> bool:
    """A network's decision, inside a compiled loop."""
    for slot in range(len(sensors)):
        values[slot] = sense(sensors[slot], sight, opening)
    run_tape(tape, values, 1)
    return bool(values[len(sensors)] >= threshold)
