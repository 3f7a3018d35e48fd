"""Pong one frame at a time, for windows and replays."""

from collections.abc import Sequence

from harness.core.formula import Program
from harness.optional.pong import rules
from harness.optional.pong.match import Match, Outcome, Tally, outcome_of, tallied
from harness.optional.pong.rules import PADDLE_SPEED, Table
from harness.optional.pong.sensors import quantities


class PongEpisode:
    """One match. A person may take over the opponent's paddle."""

    def __init__(self, match: Match, table: Table, sensors: Program) -> None:
        self.match = match
        self.table = table
        self.sensors = sensors
        self.serves = [(vx, vy) for vx, vy in match.serves().tolist()]
        self.state = rules.start(self.serves[0])
        self.tally = Tally()
        self.over = False
        self.score = 0
        self.frames = 0
        self.steering: int | None = None  # None until a person takes the opponent's paddle

    def quantities(self) -> Sequence[float]:
        return quantities(self.state, self.table, True)

    def act(self, outputs: Sequence[float]) -> None:
        before = self.state
        table = self.table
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
        """Moves on to a later state, however it was played."""
        self.state = state
        self.tally = tally
        self.over = rules.is_over(state, self.table)
        self.score = state.score
        self.frames = tally.frames
