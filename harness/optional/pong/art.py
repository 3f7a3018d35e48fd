"""Our own pictures of the court."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from harness.core.art import Art, Sprite, trajectory_table
from harness.core.game import Game
from harness.core.network import Network
from harness.core.policy import Policy
from harness.games.canvas import Canvas
from harness.optional.pong.episode import PongEpisode
from harness.optional.pong.fast import play_match
from harness.optional.pong.match import Match, Outcome
from harness.optional.pong.rules import HEIGHT, PADDLE_WIDTH, WIDTH

FELT = "#17505c"
CHALK = "#3f7782"


class PongArt(Art[PongEpisode]):
    size = (WIDTH, HEIGHT)
    playing = "matches still on"
    score_noun = "points"
    person = "opposes"
    ringed = (0, 2)  # its paddle and its ball
    how_to_read = "Each network holds a red paddle, on the right, in a match of its own."
    keys_for_people = (("↑ ↓", "left paddle"),)

    def __init__(self, ball: int, paddle: int) -> None:
        self.caption = "pong"
        self.sprites = _sprites(ball, paddle)

    def steer(self, episode: PongEpisode, direction: int, seated: bool) -> None:
        if seated or direction or episode.steering is not None:
            episode.steering = direction

    def scores(self, episode: PongEpisode) -> Sequence[int]:
        return [episode.state.opponent_score, episode.score]

    def label(self, scenario: Match) -> str:
        serve = "serve {:g}, {:g}".format(*scenario.serve) if scenario.serve else "random serves"
        boost = f" + {scenario.boost:g}" if scenario.boost else ""
        return f"difficulty {scenario.difficulty}, {serve}{boost}"

    def result(self, outcome: Outcome) -> str:
        return (
            f"scored {outcome.score} to the opponent's {outcome.opponent_score}, "
            f"and returned {outcome.hits} of {outcome.hits + outcome.misses} balls"
        )

    def ending(self, episode: PongEpisode) -> str:
        state = episode.state
        return (
            f"The network scored {state.score} to {state.opponent_score}; "
            f"it returned {state.hits} of {state.hits + state.misses} balls"
        )

    def scenery(self, episode: PongEpisode) -> list[Sprite]:
        return [Sprite("court", WIDTH / 2, HEIGHT / 2)]

    def pieces(self, episode: PongEpisode) -> list[Sprite]:
        state = episode.state
        is_person = episode.steering is not None
        return _pieces(state.paddle, state.opponent, state.ball.x, state.ball.y, is_person)

    def trajectory(
        self, game: Game, episode: PongEpisode, policy: Policy, frames: int, scenery: bool
    ) -> ArrayLike:
        """Plays in compiled code, because a run's matches come to millions of frames."""
        if not isinstance(policy, Network):
            return super().trajectory(game, episode, policy, frames, scenery)
        trail = np.zeros((frames + 1, 6))
        state = episode.state
        trail[0] = 0, 0, state.paddle, state.opponent, state.ball.x, state.ball.y
        serves = episode.match.serves()
        episode.reach(*play_match(episode.table, serves, episode.sensors, policy, trail))
        theirs, ours, *places = trail[: episode.frames + 1].T
        sprites = self.scenery(episode) if scenery else _pieces(*places)
        return trajectory_table((theirs, ours), sprites)


def _pieces(
    paddle: float, opponent: float, x: float, y: float, is_person: bool = False
) -> list[Sprite]:
    return [
        Sprite("paddle", WIDTH - PADDLE_WIDTH / 2, paddle),
        Sprite("opponent", PADDLE_WIDTH / 2, opponent, pose=int(is_person)),
        Sprite("ball", x, y),
    ]


@cache
def _sprites(ball: int, paddle: int) -> dict[str, list[Image]]:
    return {
        "court": [_court()],
        "paddle": [_paddle(paddle, "#e5484d")],
        "opponent": [_paddle(paddle, "#8399d1"), _paddle(paddle, "#62b37a")],  # green: a person's
        "ball": [_ball(ball)],
    }


def _court() -> Image:
    canvas = Canvas(WIDTH, HEIGHT)
    x = WIDTH / 2
    y = HEIGHT / 2
    canvas.box((0, 0, WIDTH, HEIGHT), FELT)
    canvas.oval((x - 110, y - 110, x + 110, y + 110), CHALK)
    canvas.oval((x - 104, y - 104, x + 104, y + 104), FELT)
    for top in range(12, HEIGHT, 48):
        canvas.box((x - 3, top, x + 3, top + 24), CHALK, 2)
    return canvas.picture()


def _paddle(height: int, colour: str) -> Image:
    canvas = Canvas(PADDLE_WIDTH, height)
    canvas.box((0, 0, PADDLE_WIDTH, height), "#f4f6fb", 9)
    canvas.box((4, 4, PADDLE_WIDTH - 4, height - 4), colour, 5)
    return canvas.picture()


def _ball(size: int) -> Image:
    canvas = Canvas(size, size)
    canvas.oval((0, 0, size, size), "#f2c14e")
    canvas.oval((0.2 * size, 0.17 * size, 0.45 * size, 0.42 * size), "#fbe3a0")
    return canvas.picture()
