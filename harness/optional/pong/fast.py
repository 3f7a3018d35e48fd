"""A whole match, with its network, in one compiled loop."""

from typing import Any

import numpy as np

from harness.core.formula import Program, Rows, sensor_count
from harness.core.jit import allow_interrupt, compiled
from harness.core.network import Network
from harness.core.tape import Floats, run_tape
from harness.optional.pong.match import Tally, tallied
from harness.optional.pong.rules import (
    Ball,
    State,
    Table,
    is_over,
    opponent_move,
    paddle_move,
    start,
    step,
)
from harness.optional.pong.sensors import sense

NO_TRAIL = np.empty((0, 6))


def play_match(
    table: Table, serves: Floats, sensors: Program, network: Network, trail: Floats = NO_TRAIL
) -> tuple[State, Tally]:
    """Plays a match to its end. With a `trail`, it plays only until that is full.

    Each row of a trail is a frame: the two scores, the two paddles, and the ball's x and y.
    """
    lands = "landing_y" in sensors.reads
    predicts = network.outputs > 1
    work = sensors.blank_work()
    values = network.blank_values()
    ball, state, tally = _play(
        table, serves, lands, sensors.rows, work, predicts, network.tape, values, trail
    )
    return State(Ball(*ball), *state), Tally(*tally)


@compiled
def _play(
    table: Table,
    serves: Floats,
    lands: bool,
    sensors: Rows,
    work: Floats,
    predicts: bool,
    tape: Floats,
    values: Floats,
    trail: Floats,
) -> tuple[Any, Any, Any]:
    """Returns the ball, the rest of the state and the tally, as the plain tuples that it must."""
    state = start((serves[0, 0], serves[0, 1]))
    tally = Tally(0, 0.0, 0.0, 0, 0, 0.0, 0.0)
    output = sensor_count(sensors)
    while not is_over(state, table):
        sense(state, table, lands, sensors, work, values)
        run_tape(tape, values, 1)
        serve = (serves[state.serves + 1, 0], serves[state.serves + 1, 1])
        after = step(state, paddle_move(values[output]), opponent_move(state, table), table, serve)
        predicted = (values[output + 1], values[output + 2]) if predicts else (0.0, 0.0)
        tally = tallied(tally, state, after, table, predicted)
        state = after
        if tally.frames % 32 == 0:
            allow_interrupt()
        if len(trail):
            scores = (float(state.opponent_score), float(state.score))
            noted = (*scores, state.paddle, state.opponent, state.ball.x, state.ball.y)
            for column, value in enumerate(noted):
                trail[tally.frames, column] = value
            if tally.frames == len(trail) - 1:
                break
    return state.ball[:], state[1:], tally[:]
