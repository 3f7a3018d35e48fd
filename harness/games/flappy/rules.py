"""One frame of Flappy Bird. Everything that plays the game, PLE apart, calls `step`."""

from typing import NamedTuple

from harness.core.jit import shared

WIDTH, HEIGHT = 288, 512
GROUND = 0.79 * HEIGHT
BIRD_X, BIRD_WIDTH, BIRD_HEIGHT = 57, 34, 24
PIPE_WIDTH, PIPE_SPEED = 52, 4
ENTRY_X = WIDTH + PIPE_WIDTH
# A pipe can hit the bird while its centre is between these, and is behind it from then on.
NEAR_X, BEHIND_X = 100, 31
TOP_SPEED = 10  # gravity acts only on a bird that is slower

NOTHING, UPPER_PIPE, LOWER_PIPE, CEILING, FLOOR = range(5)


class Course(NamedTuple):
    spacing: float  # between the first three pipes
    reuse_offset: float  # how far beyond ENTRY_X a pipe returns
    opening: int
    gravity: int
    flap_power: int


COURSES = {"authors": (204.0, 0.7 * WIDTH), "stock": (144.0, 0.2 * WIDTH)}


class State(NamedTuple):
    y: int
    velocity: int
    thrusting: bool
    flap_pending: bool
    xs: tuple[float, float, float]  # the pipes' centres, from left to right
    tops: tuple[int, int, int]
    placed: int  # pipes that have been given a top
    behind: int  # pipes that the bird has left behind
    score: int
    hit: int  # NOTHING while the bird lives


class Sight(NamedTuple):
    """What sensors are computed from. Both engines can supply it."""

    y: int
    velocity: int
    thrusting: bool
    distance: float
    top: int
    following_top: int


def velocities(course: Course) -> tuple[int, int]:
    """The lowest and the highest that a bird can have."""
    return -course.flap_power, TOP_SPEED - 1 + course.gravity


def usual_tops(opening: int) -> tuple[int, int]:
    return int(opening / 4), int(GROUND * 0.6 - opening / 2)


@shared
def start(course: Course, tops: tuple[int, int, int]) -> State:
    xs = (float(ENTRY_X), ENTRY_X + course.spacing, ENTRY_X + 2 * course.spacing)
    return State(HEIGHT // 2, 0, False, True, xs, tops, 3, 0, 0, NOTHING)


@shared
def next_pipe(state: State) -> tuple[float, int, int]:
    """The x and top of the nearest pipe that is not behind the bird, and the top after it."""
    if state.xs[0] > BEHIND_X:
        return state.xs[0], state.tops[0], state.tops[1]
    return state.xs[1], state.tops[1], state.tops[2]


@shared
def collision(y: int, x: float, top: int, opening: int) -> int:
    if x < NEAR_X:
        if y <= top:
            return UPPER_PIPE
        if y + BIRD_HEIGHT > top + opening:
            return LOWER_PIPE
    if y <= 0:
        return CEILING
    return FLOOR if y >= GROUND - BIRD_HEIGHT else NOTHING


@shared
def step(state: State, flap: bool, course: Course, new_top: int) -> State:
    """The state one frame later. `new_top` is used only if `placed` goes up."""
    y, velocity, thrusting, pending, xs, tops, placed, behind, score, _ = state
    if flap:
        velocity, pending = 0, True

    # Pipes are further apart than the bird's reach, so only the next one matters.
    x, top, _ = next_pipe(state)
    hit = collision(y, x, top, course.opening)
    if 79 < x <= 83 and hit == NOTHING:
        score += 1
    if x - PIPE_SPEED <= BEHIND_X:
        behind += 1
    if xs[0] < -PIPE_WIDTH:
        xs = (xs[1], xs[2], ENTRY_X + course.reuse_offset)
        tops = (tops[1], tops[2], new_top)
        placed += 1

    if not thrusting and velocity < TOP_SPEED:
        velocity += course.gravity
    thrusting = pending and not thrusting
    if thrusting:
        velocity -= course.flap_power

    xs = (xs[0] - PIPE_SPEED, xs[1] - PIPE_SPEED, xs[2] - PIPE_SPEED)
    return State(y + velocity, velocity, thrusting, False, xs, tops, placed, behind, score, hit)


@shared
def look(state: State) -> Sight:
    x, top, following_top = next_pipe(state)
    distance = x + PIPE_WIDTH / 2 - BIRD_X  # in PLE's order, so that it rounds alike
    return Sight(state.y, state.velocity, state.thrusting, distance, top, following_top)
