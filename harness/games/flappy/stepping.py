"""The compiled `step` for callers in Python, which cannot pass it named tuples quickly."""

from typing import Any

from harness.core.formula import Rows
from harness.core.jit import compiled, shared
from harness.core.tape import Floats
from harness.games.flappy.rules import NOTHING, Course, State, look, step
from harness.games.flappy.sensors import sense

Seen = tuple[int, int, bool, float, int, int]  # the fields of a `Sight`
Moment = tuple[Seen, int, int, bool]  # that, the score, the pipes behind, and whether it has died
FLAT_SIZE = 13


@shared
def flatten(state: State) -> tuple[float, ...]:
    """A live bird's state as `FLAT_SIZE` numbers, which an array can hold between calls."""
    y, velocity, thrusting, pending, xs, tops, placed, behind, score, _ = state
    return (
        *(float(y), float(velocity), 1.0 * thrusting, 1.0 * pending),
        *(xs[0], xs[1], xs[2], float(tops[0]), float(tops[1]), float(tops[2])),
        *(float(placed), float(behind), float(score)),
    )


@shared
def store(state: State, flat: Floats) -> None:
    """Writes the flat state at the start of an array."""
    for index, value in enumerate(flatten(state)):
        flat[index] = value


@shared
def unflatten(flat: Any) -> State:
    """The state that `flatten` was given."""
    y = int(flat[0])
    velocity = int(flat[1])
    thrusting = flat[2] > 0
    pending = flat[3] > 0
    xs = (flat[4], flat[5], flat[6])
    tops = (int(flat[7]), int(flat[8]), int(flat[9]))
    placed = int(flat[10])
    behind = int(flat[11])
    score = int(flat[12])
    return State(y, velocity, thrusting, pending, xs, tops, placed, behind, score, NOTHING)


def columns_of(trail: Floats) -> State:
    """Many flat states as one, in which each number is an array over the frames."""
    y, velocity, thrusting, pending, *pipes, placed, behind, score = trail.T
    xs: Any = pipes[:3]
    tops: Any = pipes[3:]
    return State(y, velocity, thrusting, pending, xs, tops, placed, behind, score, NOTHING)


@compiled
def advance(
    packed: Floats, flap: bool, new_top: int, sensors: Rows, work: Floats, readings: Floats
) -> tuple[Moment, bool]:
    """Steps a flat state that is followed by its course. Also says whether `new_top` was used."""
    before = unflatten(packed)
    spacing, reuse_offset, opening, gravity, flap_power = packed[FLAT_SIZE:]
    course = Course(spacing, reuse_offset, int(opening), int(gravity), int(flap_power))
    after = step(before, flap, course, new_top)
    store(after, packed)
    sight = look(after)
    sense(sight, sensors, work, readings)
    moment = (sight[:], after.score, after.behind, after.hit != NOTHING)
    return moment, after.placed > before.placed
