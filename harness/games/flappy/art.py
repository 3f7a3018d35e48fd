"""Our own pictures of the bird and its world. The window and the replay page both use them."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from harness.core.art import Art, Sprite, trajectory_table
from harness.core.game import Game
from harness.core.network import Network
from harness.core.policy import Policy
from harness.games.canvas import Canvas
from harness.games.flappy import rules
from harness.games.flappy.episode import FlappyEpisode
from harness.games.flappy.fast import follow
from harness.games.flappy.flight import Conditions, Flight, Outcome
from harness.games.flappy.ple import ShownPleEpisode
from harness.games.flappy.rules import (
    BIRD_HEIGHT,
    BIRD_WIDTH,
    BIRD_X,
    GROUND,
    HEIGHT,
    PIPE_WIDTH,
    WIDTH,
)
from harness.games.flappy.stepping import columns_of, unflatten

INK = "#23304a"
SKY = ("#7cc4e8", "#89cbea", "#98d2eb", "#a9daeb", "#bbe1e9", "#cee7e4", "#e2ecdc", "#f5eed2")


OBSTACLES = {
    rules.UPPER_PIPE: "the upper pipe",
    rules.LOWER_PIPE: "the lower pipe",
    rules.CEILING: "the ceiling",
    rules.FLOOR: "the ground",
}


class FlappyArt(Art[FlappyEpisode]):
    size = (WIDTH, HEIGHT)
    playing = "birds alive"
    score_noun = "pipes"
    scrolling = rules.PIPE_SPEED
    person = "races"
    how_to_read = (
        f"A bird is a box of {BIRD_WIDTH} by {BIRD_HEIGHT} pixels, and y counts down from the top "
        "of the screen. Touching the top edge of a gap counts as a hit, and so does passing its "
        "bottom edge by one pixel. A crash shows the box, with a spark where it hit. A cross "
        "marks where another bird died."
    )

    def __init__(self, course: str, conditions: Conditions) -> None:
        self.caption = f"{course} course"
        self.conditions = conditions
        self.sprites = _sprites(conditions.course.opening)

    def start(self, game: Game, scenario: Flight, engine: str = "fast") -> FlappyEpisode:
        return (ShownPleEpisode if engine == "ple" else FlappyEpisode)(self.conditions, scenario)

    def own_picture(self, episode: FlappyEpisode) -> Any:
        return episode.screen() if isinstance(episode, ShownPleEpisode) else None

    def tap(self, episode: FlappyEpisode, pressed: bool) -> None:
        episode.play(pressed)

    def label(self, scenario: Flight) -> str:
        if not scenario.gaps:
            return f"{scenario.pipes:,} random pipes"
        more = ", …" if scenario.length > 8 else ""
        return f"gaps at {', '.join(map(str, scenario.gaps[:8]))}{more}"

    def result(self, outcome: Outcome) -> str:
        return f"{'died after' if outcome.died else 'cleared all'} {outcome.score:,} pipes"

    def ending(self, episode: FlappyEpisode) -> str:
        if not episode.died:
            return f"Cleared the course: {episode.score} of {episode.flight.length} pipes"
        y, _, _, distance, top, _ = episode.last_sight
        opening = episode.course.opening
        hit = rules.collision(y, distance + rules.BEHIND_X, top, opening)
        place = f"y {y} to {y + BIRD_HEIGHT}; the gap was {top} to {top + opening}"
        is_touching = y == {rules.UPPER_PIPE: top, rules.CEILING: 0}.get(hit)
        reminder = "; touching an edge counts" if is_touching else ""
        return f"Hit {OBSTACLES[hit]} at {place}{reminder}"

    def marks(self, episode: FlappyEpisode) -> list[Sprite]:
        """The picture of the bird leaves its box's corners empty, and those can hit."""
        if not episode.died:
            return []
        y, _, _, distance, top, _ = episode.last_sight
        contact = _contact(y, distance + rules.BEHIND_X, top, episode.course.opening)
        box = Sprite("box", BIRD_X + BIRD_WIDTH / 2, y + BIRD_HEIGHT / 2)
        return [box, Sprite("contact", *contact)]

    def shown_frame(self, episode: FlappyEpisode) -> int:
        """The rules find a hit, and then still move everything on by a frame."""
        return episode.frames - episode.died

    def scenery(self, episode: FlappyEpisode) -> list[Sprite]:
        frame = self.shown_frame(episode)
        back = (episode.frames - frame) * rules.PIPE_SPEED
        pipes = [(x + back, top) for x, top in episode.pipes()]
        return _scenery(frame, pipes, episode.course.opening)

    def pieces(self, episode: FlappyEpisode) -> list[Sprite]:
        bird = episode.last_sight if episode.died else episode.sight
        return _pieces(bird.y, bird.velocity)

    def trajectory(
        self, game: Game, episode: FlappyEpisode, policy: Policy, frames: int, scenery: bool
    ) -> ArrayLike:
        """Plays in compiled code, because a run's flights come to millions of frames."""
        if not isinstance(policy, Network):
            return super().trajectory(game, episode, policy, frames, scenery)
        trail, outcome = follow(self.conditions, episode.flight, policy, frames)
        before, after = map(unflatten, trail[-2:].tolist())
        episode.reach(before, after, outcome)
        states = columns_of(trail)
        if not scenery:
            return trajectory_table([states.score], _pieces(states.y, states.velocity))
        pipes = zip(states.xs, states.tops, strict=True)
        sprites = _scenery(np.arange(len(trail)), pipes, episode.course.opening)
        return trajectory_table([states.score], sprites)


def _contact(y: int, pipe_x: float, top: int, opening: int) -> tuple[float, float]:
    """The middle of where the bird's box meets what it has hit."""
    hit = rules.collision(y, pipe_x, top, opening)
    left = BIRD_X
    right = BIRD_X + BIRD_WIDTH
    if hit in (rules.CEILING, rules.FLOOR):
        return (left + right) / 2, 0 if hit == rules.CEILING else GROUND
    x = (max(left, pipe_x - PIPE_WIDTH / 2) + min(right, pipe_x + PIPE_WIDTH / 2)) / 2
    if hit == rules.UPPER_PIPE:
        return x, (y + min(y + BIRD_HEIGHT, top)) / 2
    return x, (max(y, top + opening) + y + BIRD_HEIGHT) / 2


# These two take the numbers of one frame, or arrays of them for many frames.
def _scenery(frame: Any, pipes: Iterable[tuple[float, int]], opening: int) -> list[Sprite]:
    travelled = frame * rules.PIPE_SPEED
    return [
        Sprite("sky", WIDTH / 2, HEIGHT / 2),
        Sprite("hills", WIDTH - travelled // 4 % WIDTH, GROUND - 80),
        *(Sprite("pipe", x, top + opening / 2) for x, top in pipes),
        Sprite("ground", WIDTH - travelled % WIDTH, GROUND + 54),
    ]


def _pieces(y: int, velocity: int) -> list[Sprite]:
    # The wing is up as the bird falls (0), level as it rises, and down just after a flap (2).
    wing = 1 * (velocity < 1) + 1 * (velocity < -5)
    centre_x = BIRD_X + BIRD_WIDTH / 2
    return [Sprite("bird", centre_x, y + BIRD_HEIGHT / 2, tilt=3 * velocity, pose=wing)]


@cache
def _sprites(opening: int) -> dict[str, list[Image]]:
    return {
        "sky": [_sky()],
        "hills": [_hills()],
        "pipe": [_pipe(opening)],
        "ground": [_ground()],
        "bird": [_bird(wing_tip) for wing_tip in (4, 13, 24)],
        "box": [_box()],
        "contact": [_spark()],
    }


def _sky() -> Image:
    canvas = Canvas(WIDTH, HEIGHT)
    for band, colour in enumerate(SKY):
        canvas.box((0, band * 46, WIDTH, HEIGHT), colour)
    canvas.oval((186, 226, 262, 302), "#f3f0d4")
    canvas.oval((196, 236, 252, 292), "#fffbe6")
    for x, y, size in ((18, 96, 1.0), (178, 152, 0.8), (70, 222, 0.6)):
        canvas.box((x, y, x + 84 * size, y + 20 * size), "#f7fcff", 10 * size)
        canvas.oval((x + 12 * size, y - 14 * size, x + 44 * size, y + 16 * size), "#f7fcff")
        canvas.oval((x + 32 * size, y - 22 * size, x + 70 * size, y + 16 * size), "#f7fcff")
    return canvas.picture()


def _hills() -> Image:
    """Two screens wide and periodic, so that it can scroll."""
    canvas = Canvas(2 * WIDTH, 162)
    for colour, level, swell, waves in (("#a9cfc4", 84, 20, 2), ("#83bba6", 122, 11, 3)):
        outline: list[float] = [0, 162]
        for x in range(0, 2 * WIDTH + 1, 2):
            turn = 2 * math.pi * x / WIDTH
            outline += [x, level + swell * math.sin(waves * turn) + 9 * math.sin(turn + waves)]
        canvas.shape([*outline, 2 * WIDTH, 162], colour)
    return canvas.picture()


def _ground() -> Image:
    canvas = Canvas(2 * WIDTH, 108)
    for top, colour in ((0, "#3f8f63"), (3, "#62b37a"), (16, "#dcb888"), (62, "#d0a877")):
        canvas.box((0, top, 2 * WIDTH, 108), colour)
    for x in range(0, 2 * WIDTH, 48):
        canvas.oval((x + 4, 8, x + 44, 22), "#62b37a")
    for x in range(20, 2 * WIDTH, 144):
        canvas.box((x, 40, x + 16, 46), "#c59a68", 3)
    return canvas.picture()


def _pipe(opening: int) -> Image:
    """Both halves, centred on the gap."""
    reach = 400
    canvas = Canvas(PIPE_WIDTH, 2 * reach + opening)
    for top, cap in ((0, reach - 20), (reach + opening, reach + opening)):
        canvas.box((3, top, 49, top + reach), INK)
        for left, right, colour in ((5, 47, "#5b72b0"), (10, 17, "#8399d1"), (38, 47, "#4a5e96")):
            canvas.box((left, top, right, top + reach), colour)
        canvas.box((0, cap, PIPE_WIDTH, cap + 20), INK, 4)
        canvas.box((2, cap + 2, PIPE_WIDTH - 2, cap + 18), "#f2c14e", 2.5)
        canvas.box((7, cap + 5, 15, cap + 15), "#fbe3a0", 1.5)
    return canvas.picture()


def _bird(wing_tip: float) -> Image:
    """A robin, about as large as the box that the rules give it."""
    canvas = Canvas(44, 32)
    canvas.shape((1, 8, 13, 12, 13, 21, 1, 19, 4.5, 14), INK)
    canvas.shape((33, 11.5, 42.5, 16, 33, 20.5), INK)
    canvas.oval((7, 4, 37, 28), INK)
    canvas.oval((8.5, 5.5, 35.5, 26.5), "#e5484d")
    canvas.oval((17, 16.5, 32.5, 25.6), "#ffe9d6")
    canvas.shape((34.5, 13.8, 39.6, 16, 34.5, 18.2), "#f2c14e")
    canvas.oval((25.5, 8.5, 32.5, 15.5), "#ffffff")
    canvas.oval((28.4, 10.2, 32, 13.8), INK)
    canvas.shape((23, 13, 21, 20, 14, 19 + wing_tip / 6, 8, wing_tip + 2, 16, 11), "#a32638")
    return canvas.picture()


def _box() -> Image:
    """An outline just inside the bird's box."""
    canvas = Canvas(BIRD_WIDTH, BIRD_HEIGHT)
    for inset, colour in ((0, INK), (0.75, "#ffffff"), (1.75, "#ffffff40")):
        canvas.box((inset, inset, BIRD_WIDTH - inset, BIRD_HEIGHT - inset), colour)
    return canvas.picture()


def _spark() -> Image:
    canvas = Canvas(14, 14)
    for reach, colour in ((7, INK), (4.5, "#fff23d")):
        outline = []
        for corner in range(16):
            radius = reach / (1 + corner % 2)
            turn = math.pi * corner / 8
            outline += [7 + radius * math.cos(turn), 7 + radius * math.sin(turn)]
        canvas.shape(outline, colour)
    return canvas.picture()
