"""The requests for a game's pictures: what `render` returns, or else what is on its display."""

import warnings
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from harness.core.randomness import borrowed_generators
from harness.errors import InputError
from harness.optional.gymnasium.discovery import trial
from harness.optional.gymnasium.making import Maker
from harness.optional.gymnasium.playing import SHOWN

if TYPE_CHECKING:
    from gymnasium import Env

Picture = NDArray[np.uint8]  # rows, columns and colours


def picture_size(maker: Maker) -> tuple[int, int]:
    """The width and the height. A game that would play otherwise while it is shown is refused."""
    undrawn = trial(maker, maker.make().env, seed=0)
    env = maker.make(draws=True).env
    if trial(maker, env, seed=0, between=partial(_render, maker, env)) != undrawn:
        raise InputError(
            f"{maker.name} cannot be shown: drawing it changes how it plays, so you would watch "
            "another game than the one that was trained on. Its render must change nothing, "
            "and draw no numbers from self.np_random"
        )
    height, width, _ = _picture(maker, env).shape
    return width, height


def shown_picture(maker: Maker) -> Picture:
    """The present frame of the episode that is shown."""
    return _picture(maker, maker.episodes[SHOWN].env)


def _render(maker: Maker, env: "Env[Any, Any]") -> Any:
    """What drawing does to the global generators is undone."""
    with (
        maker.reporting("as it was rendered"),
        suppress(NotImplementedError),
        warnings.catch_warnings(action="ignore"),
        borrowed_generators(),
    ):
        return env.render()
    return None


def _picture(maker: Maker, env: "Env[Any, Any]") -> Picture:
    frame = _render(maker, env)
    if not isinstance(frame, np.ndarray):
        import pygame

        surface = frame if isinstance(frame, pygame.Surface) else pygame.display.get_surface()
        if surface:
            content = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8)
            frame = content.reshape(surface.get_height(), surface.get_width(), 3)
    if not isinstance(frame, np.ndarray) or frame.ndim != 3 or frame.shape[-1] < 3:
        raise InputError(
            f"{maker.name} cannot be shown: it needs a render that draws in pygame's window, or "
            "returns an array of rows, columns and colours"
        )
    return frame[:, :, :3].astype(np.uint8, copy=False)
