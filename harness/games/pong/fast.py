"""A whole match, with its network, in one compiled loop."""

from typing import Any

import numpy as np

from harness.core.formula import Program, Rows, sensor_count
from harness.core.jit import allow_interrupt, compiled
from harness.core.network import Network
from harness.core.tape import Floats, run_tape
from harness.games.pong.match import Tally, tallied
from harness.games.pong.rules import (
    Ball,
    State,
    Table,
    is_over,
    opponent_move,
    paddle_move,
    start,
    step,
)
from harness.games.pong.sensors import sense

NO_TRAIL = np.empty((0, 6))


def play_match(
    table: Table, serves: Floats, sensors: Program, network: Network, trail: Floats = NO_TRAIL
) -> tuple[State, Tally]:
    reading = ("landing_y" in sensors.reads, sensors.rows, sensors.blank_work())
    player = (network.outputs > 1, network.tape, network.blank_values())
    ball, state, tally = _play(table, serves, *reading, *player, trail)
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
    """If `trail` has rows, it notes each frame in one, and stops when they run out."""
    state, tally = start((serves[0, 0], serves[0, 1])), Tally(0, 0.0, 0.0, 0, 0, 0.0, 0.0)
    output = sensor_count(sensors)
    while not is_over(state, table):
        sense(state, table, lands, sensors, work, values)
        run_tape(tape, values, 1)
        serve = (serves[state.serves + 1, 0], serves[state.serves + 1, 1])
        after = step(state, paddle_move(values[output]), opponent_move(state, table), table, serve)
        predicted = (values[output + 1], values[output + 2]) if predicts else (0.0, 0.0)
        state, tally = after, tallied(tally, state, after, table, predicted)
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
