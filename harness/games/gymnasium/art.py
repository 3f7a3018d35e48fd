"""An environment's own pictures, from its `render`."""

import warnings
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from harness.core.art import Art, Sprite
from harness.core.randomness import Randomness
from harness.errors import InputError
from harness.games.gymnasium.episode import GymnasiumEpisode, Reset
from harness.games.offscreen import offscreen

if TYPE_CHECKING:
    from pygame import Surface

    from harness.games.gymnasium.game import Gymnasium

SHARP_HEIGHT = 320  # a smaller picture is first enlarged without smoothing


class GymnasiumArt(Art[GymnasiumEpisode]):
    """It has no sprites, so it shows one player at a time."""

    draws_itself = True
    playing = "playing"
    score_noun = "points"

    def __init__(self, game: "Gymnasium") -> None:
        self.game = game
        self.caption = game.env
        self.sprites = {}

    @cached_property
    def size(self) -> tuple[int, int]:  # type: ignore[override]
        height, width, _ = _frame(self.game.start_shown(Reset(seed=0))).shape
        return width, height

    def own_picture(self, episode: GymnasiumEpisode) -> "Surface":
        import pygame

        frame = _frame(episode)
        factor = max(1, SHARP_HEIGHT // len(frame))
        rows = frame.repeat(factor, axis=0).repeat(factor, axis=1) if factor > 1 else frame
        columns = rows.swapaxes(0, 1)
        picture = pygame.Surface(columns.shape[:2], depth=32)
        pygame.surfarray.blit_array(picture, columns)
        return picture

    def scenery(self, episode: GymnasiumEpisode) -> list[Sprite]:
        return []

    def pieces(self, episode: GymnasiumEpisode) -> list[Sprite]:
        return []

    def scoreboard(self, episode: GymnasiumEpisode) -> str:
        return f"{round(episode.score):,}"

    def ending(self, episode: GymnasiumEpisode) -> str:
        how = "Ended" if episode.outcome().terminated else "Cut"
        return f"{how} after {episode.frames:,} steps; the return is {episode.score:,.6g}"


def _frame(episode: GymnasiumEpisode) -> NDArray[np.uint8]:
    """Rows, columns and colours. What drawing does to the global generators is undone."""
    maker = episode.maker
    frame = None
    with (
        maker.reporting("as it was rendered"),
        suppress(NotImplementedError),
        warnings.catch_warnings(action="ignore"),
        offscreen(),
        maker.scope(Randomness(0)),
    ):
        frame = episode.env.render()
    if not isinstance(frame, np.ndarray) or frame.ndim != 3 or frame.shape[-1] < 3:
        raise InputError(
            f"{maker.name} cannot be shown: it needs a render that returns an array of rows, "
            "columns and colours, as pygame.surfarray.array3d(screen).swapaxes(0, 1) is"
        )
    return frame[:, :, :3].astype(np.uint8, copy=False)
