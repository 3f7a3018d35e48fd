"""A Pong scenario, and the record of how it went."""

import math
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from harness.core.game import Scenario
from harness.core.jit import shared
from harness.core.stepping import Traced
from harness.core.tape import Floats
from harness.optional.pong.rules import HEIGHT, WIDTH, WINNING_SCORE, State, Table
from harness.optional.pong.sensors import scaled

DIFFICULTIES = range(1, 11)
Speed = Annotated[float, Field(ge=-50, le=50)]


class Match(Scenario):
    """One match against an opponent of some difficulty."""

    noun = "matches"

    difficulty: int = Field(5, ge=DIFFICULTIES[0], le=DIFFICULTIES[-1])
    towards: Literal["agent", "either"] = "agent"
    serve: tuple[Speed, Speed] | None = None  # one velocity for every serve, instead of random ones
    boost: float = Field(0, ge=0, le=50)  # added to both speeds of a random serve
    rally_cap: int = Field(200, ge=1, le=1000)
    serve_cap: int = Field(12, ge=1, le=1000)

    @model_validator(mode="after")
    def _serve_arrives(self) -> Self:
        if self.serve and abs(self.serve[0]) < 1:
            raise ValueError("serve: the ball must cross at least 1 pixel a frame")
        if self.serve and (self.boost or self.towards != "agent"):
            raise ValueError("boost and towards are for random serves; remove them or serve")
        return self

    @property
    def is_fixed(self) -> bool:
        return self.serve is not None or super().is_fixed

    def serves(self) -> Floats:
        """One velocity a row, with one to spare for the frame that ends the match."""
        if self.serve:
            return np.array([self.serve] * (self.serve_cap + 1))
        generator = np.random.default_rng(self.seed)
        vx, vy, side = generator.uniform((1, -5, -1), (5, 5, 1), (self.serve_cap + 1, 3)).T
        vx = vx + self.boost
        vy = vy + np.copysign(self.boost, vy)
        return np.column_stack([np.copysign(vx, side) if self.towards == "either" else vx, vy])


class Tally(NamedTuple):
    """What is counted during a match without affecting it."""

    frames: int = 0
    paddle_travel: float = 0.0
    ball_travel: float = 0.0
    wall_frames: int = 0
    reversals: int = 0
    last_move: float = 0.0
    prediction_error: float = 0.0


@shared
def tallied(
    tally: Tally, before: State, after: State, table: Table, predicted: tuple[float, float]
) -> Tally:
    """The tally after one more frame. `predicted` is where the network said the ball would be."""
    moved = after.paddle - before.paddle
    ball = after.ball
    error_x = predicted[0] - scaled(ball.x, WIDTH)
    error_y = predicted[1] - scaled(ball.y, HEIGHT)
    error = math.sqrt(error_x * error_x + error_y * error_y)
    return Tally(
        tally.frames + 1,
        tally.paddle_travel + abs(moved),
        tally.ball_travel + math.sqrt(ball.vx * ball.vx + ball.vy * ball.vy),
        tally.wall_frames + (min(after.paddle, HEIGHT - after.paddle) <= table.half_paddle),
        tally.reversals + (moved * tally.last_move < 0),
        moved,
        tally.prediction_error + (error if error < 100.0 else 100.0),  # a wild guess, or NaN
    )


class _Outcome(NamedTuple):
    score: int
    frames: int
    died: bool  # missed a ball and did not win
    difficulty: int
    opponent_score: int
    hits: int
    misses: int
    miss_distance: float  # mean pixels from the paddle's centre to a missed ball's
    off_centre: float  # the same, for every ball that arrived
    paddle_travel: float
    ball_travel: float
    wall_frames: int
    reversals: int  # frames on which the paddle moved against its move of the frame before
    prediction_error: float  # mean, in the sensors' units; a network with one output guesses 0, 0


class Outcome(_Outcome, Traced):
    """How a match went. This is what a fitness function is given."""

    @property
    def passed(self) -> bool:
        return not self.died

    @property
    def won(self) -> bool:
        return self.score >= WINNING_SCORE

    @property
    def hit_rate(self) -> float:
        return self.hits / max(1, self.hits + self.misses)


def outcome_of(match: Match, state: State, tally: Tally) -> Outcome:
    return Outcome(
        score=state.score,
        frames=tally.frames,
        died=state.misses > 0 and state.score < WINNING_SCORE,
        difficulty=match.difficulty,
        opponent_score=state.opponent_score,
        hits=state.hits,
        misses=state.misses,
        miss_distance=state.miss_distance / max(1, state.misses),
        off_centre=state.off_centre / max(1, state.hits + state.misses),
        paddle_travel=tally.paddle_travel,
        ball_travel=tally.ball_travel,
        wall_frames=tally.wall_frames,
        reversals=tally.reversals,
        prediction_error=tally.prediction_error / max(1, tally.frames),
    )
