"""Pong one frame at a time, for windows and replays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.games.base import Episode, Player, Sprite, film_row
from harness.games.pong import rules
from harness.games.pong.fast import play_match
from harness.games.pong.match import Match, Outcome, Tally, outcome_of, tallied
from harness.games.pong.rules import HEIGHT, PADDLE_SPEED, PADDLE_WIDTH, WIDTH, Table
from harness.games.pong.sensors import sense
from harness.networks.network import Brain


class PongEpisode(Episode):
    def __init__(self, match: Match, table: Table, sensors: Sequence[int]) -> None:
        self.match, self.table, self.sensors = match, table, sensors
        self.serves = [(vx, vy) for vx, vy in match.serves().tolist()]
        self.state, self.tally = rules.start(self.serves[0]), Tally()
        self.over, self.score, self.frames = False, 0, 0
        self.steering: int | None = None  # None until a person takes the opponent's paddle

    def observe(self) -> list[float]:
        return [sense(sensor, self.state, self.table) for sensor in self.sensors]

    def steer(self, direction: int) -> None:
        if direction or self.steering is not None:
            self.steering = direction

    def act(self, outputs: Sequence[float]) -> None:
        before, table = self.state, self.table
        if self.steering is None:
            other_move = rules.opponent_move(before, table)
        else:
            other_move = PADDLE_SPEED * self.steering
        serve = self.serves[before.serves + 1]
        after = rules.step(before, rules.paddle_move(outputs[0]), other_move, table, serve)
        predicted = (outputs[1], outputs[2]) if len(outputs) > 1 else (0.0, 0.0)
        self._reach(after, tallied(self.tally, before, after, table, predicted))

    def outcome(self) -> Outcome:
        return outcome_of(self.match, self.state, self.tally)

    def scoreboard(self) -> str:
        return f"{self.state.opponent_score} : {self.score}"

    def ending(self) -> str:
        state = self.state
        return (
            f"The network scored {state.score} to {state.opponent_score}; "
            f"it returned {state.hits} of {state.hits + state.misses} balls"
        )

    def scenery(self) -> list[Sprite]:
        return [Sprite("court", WIDTH / 2, HEIGHT / 2)]

    def pieces(self) -> list[Sprite]:
        return self._pieces(self.state.paddle, self.state.opponent, *self.state.ball[:2])

    def _pieces(self, paddle: Any, opponent: Any, x: Any, y: Any) -> list[Sprite]:
        return [
            Sprite("paddle", WIDTH - PADDLE_WIDTH / 2, paddle),
            Sprite("opponent", PADDLE_WIDTH / 2, opponent, pose=int(self.steering is not None)),
            Sprite("ball", x, y),
        ]

    def film(self, player: Player, frames: int, scenery: bool) -> Any:
        """In compiled code, because a run's matches come to millions of frames."""
        if not isinstance(player, Brain):
            return super().film(player, frames, scenery)
        trail, network = np.zeros((frames + 1, 5)), player.network
        trail[0] = 0, self.state.paddle, self.state.opponent, *self.state.ball[:2]
        brain = (np.array(self.sensors, np.int64), network.outputs > 1, network.tape, player.values)
        self._reach(*play_match(self.table, self.match.serves(), *brain, trail))
        score, *places = trail[: self.frames + 1].T
        columns = film_row(score, self.scenery() if scenery else self._pieces(*places))
        return np.column_stack(np.broadcast_arrays(*columns))

    def _reach(self, state: rules.State, tally: Tally) -> None:
        self.state, self.tally, self.over = state, tally, rules.is_over(state, self.table)
        self.score, self.frames = state.score, tally.frames
