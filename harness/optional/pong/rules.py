"""One frame of Pong. The network holds the right paddle. Positions are of centres."""

import math
from typing import NamedTuple

from harness.core.jit import shared
from harness.core.tape import clamp

WIDTH, HEIGHT = 1366, 768
PADDLE_WIDTH, PADDLE_SPEED, DEAD_ZONE = 68, 10.0, 0.5
HITS_PER_SPEED_UP, WINNING_SCORE = 5, 5


class Table(NamedTuple):
    radius: float  # of the ball
    half_paddle: float
    opponent_speed: float
    rally_cap: int  # hits after which the point is void
    serve_cap: int


class Ball(NamedTuple):
    x: float
    y: float
    vx: float
    vy: float


class State(NamedTuple):
    ball: Ball
    paddle: float
    opponent: float
    rally: int  # hits by either paddle since the serve
    serves: int  # that have been played out
    score: int
    opponent_score: int
    hits: int
    misses: int
    miss_distance: float  # from paddle to ball, summed over the misses
    off_centre: float  # the same, over hits and misses


@shared
def served(velocity: tuple[float, float]) -> Ball:
    return Ball(WIDTH / 2, HEIGHT / 2, velocity[0], velocity[1])


@shared
def start(serve: tuple[float, float]) -> State:
    return State(served(serve), HEIGHT / 2, HEIGHT / 2, 0, 0, 0, 0, 0, 0, 0.0, 0.0)


@shared
def is_over(state: State, table: Table) -> bool:
    won = max(state.score, state.opponent_score) >= WINNING_SCORE
    return won or state.serves >= table.serve_cap


@shared
def face(table: Table) -> float:
    """The ball's x when it touches the right paddle."""
    return WIDTH - PADDLE_WIDTH - table.radius


@shared
def paddle_move(output: float) -> float:
    return PADDLE_SPEED * clamp(output, -1.0, 1.0) if abs(output) > DEAD_ZONE else 0.0


@shared
def opponent_move(state: State, table: Table) -> float:
    return clamp(state.ball.y - state.opponent, -table.opponent_speed, table.opponent_speed)


@shared
def step(
    state: State, move: float, other_move: float, table: Table, next_serve: tuple[float, float]
) -> State:
    """The state one frame later. `next_serve` is used only if `serves` goes up."""
    ball, paddle, opponent, rally, serves, score, opponent_score = state[:7]
    hits, misses, miss_distance, off_centre = state[7:]
    paddle = clamp(paddle + move, table.half_paddle, HEIGHT - table.half_paddle)
    opponent = clamp(opponent + other_move, table.half_paddle, HEIGHT - table.half_paddle)

    x, y, vx, vy = ball.x + ball.vx, ball.y + ball.vy, ball.vx, ball.vy
    if y < table.radius:
        y, vy = 2 * table.radius - y, -vy
    elif y > HEIGHT - table.radius:
        y, vy = 2 * (HEIGHT - table.radius) - y, -vy

    ours = vx > 0
    wall = face(table) if ours else WIDTH - face(table)
    if (ball.x < wall <= x) if ours else (x <= wall < ball.x):
        apart = abs(y - (paddle if ours else opponent))
        returned = apart <= table.half_paddle + table.radius
        if ours:
            hits, misses, off_centre = hits + returned, misses + (not returned), off_centre + apart
            miss_distance += 0.0 if returned else apart
        if returned:
            x, vx, rally = 2 * wall - x, -vx, rally + 1
            if rally % HITS_PER_SPEED_UP == 0:
                vx, vy = vx + math.copysign(1.0, vx), vy + math.copysign(1.0, vy)

    ball, won, lost = Ball(x, y, vx, vy), x <= table.radius, x >= WIDTH - table.radius
    if won or lost or rally >= table.rally_cap:
        ball, rally, serves = served(next_serve), 0, serves + 1
        score, opponent_score = score + won, opponent_score + lost
    return State(
        ball,
        paddle,
        opponent,
        rally,
        serves,
        score,
        opponent_score,
        hits,
        misses,
        miss_distance,
        off_centre,
    )
