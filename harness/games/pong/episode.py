"""Pong one frame at a time, for windows and replays."""

from collections.abc import Sequence

from harness.games.base import Episode, Sprite
from harness.games.pong import rules
from harness.games.pong.match import Match, Outcome, Tally, outcome_of, tallied
from harness.games.pong.rules import HEIGHT, PADDLE_SPEED, PADDLE_WIDTH, WIDTH, Table
from harness.games.pong.sensors import sense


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
        self.state = rules.step(before, rules.paddle_move(outputs[0]), other_move, table, serve)
        predicted = (outputs[1], outputs[2]) if len(outputs) > 1 else (0.0, 0.0)
        self.tally = tallied(self.tally, before, self.state, table, predicted)
        self.over = rules.is_over(self.state, table)
        self.score, self.frames = self.state.score, self.tally.frames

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
        state, taken = self.state, self.steering is not None
        return [
            Sprite("paddle", WIDTH - PADDLE_WIDTH / 2, state.paddle),
            Sprite("opponent", PADDLE_WIDTH / 2, state.opponent, pose=int(taken)),
            Sprite("ball", state.ball.x, state.ball.y),
        ]
