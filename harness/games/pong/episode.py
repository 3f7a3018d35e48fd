"""Pong one frame at a time, for windows and replays."""

from collections.abc import Sequence

import numpy as np

from harness.core.formula import Program, sensor_count
from harness.games.pong import rules
from harness.games.pong.match import Match, Outcome, Tally, outcome_of, tallied
from harness.games.pong.rules import PADDLE_SPEED, Table
from harness.games.pong.sensors import quantities, sense


class PongEpisode:
    def __init__(self, match: Match, table: Table, sensors: Program) -> None:
        self.match, self.table, self.sensors = match, table, sensors
        self.serves = [(vx, vy) for vx, vy in match.serves().tolist()]
        self.state, self.tally = rules.start(self.serves[0]), Tally()
        self.over, self.score, self.frames = False, 0, 0
        self.steering: int | None = None  # None until a person takes the opponent's paddle

    def observe(self) -> list[float]:
        rows, inputs = self.sensors.rows, np.zeros(sensor_count(self.sensors.rows))
        with np.errstate(all="ignore"):
            sense(self.state, self.table, True, rows, self.sensors.blank_work(), inputs)
        return [*inputs.tolist()]

    def quantities(self) -> Sequence[float]:
        return quantities(self.state, self.table, True)

    def act(self, outputs: Sequence[float]) -> None:
        before, table = self.state, self.table
        if self.steering is None:
            other_move = rules.opponent_move(before, table)
        else:
            other_move = PADDLE_SPEED * self.steering
        serve = self.serves[before.serves + 1]
        after = rules.step(before, rules.paddle_move(outputs[0]), other_move, table, serve)
        predicted = (outputs[1], outputs[2]) if len(outputs) > 1 else (0.0, 0.0)
        self.reach(after, tallied(self.tally, before, after, table, predicted))

    def outcome(self) -> Outcome:
        return outcome_of(self.match, self.state, self.tally)

    def reach(self, state: rules.State, tally: Tally) -> None:
        self.state, self.tally, self.over = state, tally, rules.is_over(state, self.table)
        self.score, self.frames = state.score, tally.frames
