"""PLE's FlappyBird with chosen pipes. Its physics, collisions and scoring are untouched."""

import os
from collections.abc import Iterator
from itertools import repeat
from typing import Any
from unittest.mock import patch

import numpy as np
import pygame
from ple import PLE
from ple.games.flappybird import FlappyBird


class _ScriptedTops(np.random.RandomState):
    """PLE draws each gap's top from `random_integers`, and only colours from the rest."""

    tops: Iterator[int] = repeat(0)

    def random_integers(self, *_: Any, **__: Any) -> Any:
        return next(self.tops)


class ScriptedFlappyBird(FlappyBird):  # type: ignore[misc]
    reuse_offset = 0.0
    resetting = False

    def configure(
        self, tops: Iterator[int], spacing: float, reuse_offset: float, opening: int
    ) -> None:
        """Takes effect at the next reset."""
        self.rng.tops = tops
        self.pipe_offsets = [0, spacing, 2 * spacing]
        self.reuse_offset = reuse_offset
        self.pipe_gap = opening

    def init(self) -> None:
        self.resetting = True
        super().init()
        self.resetting = False
        self.player.vel = 0  # PLE keeps the last episode's, which makes fitness depend on order

    def getGameState(self) -> dict[str, Any]:
        return {**super().getGameState(), "player_thrusting": self.player.thrust_time > 0}

    def _generatePipes(self, offset: float = 0, pipe: Any = None) -> Any:
        return super()._generatePipes(offset if self.resetting else self.reuse_offset, pipe)

    # PLE sends actions through the keyboard queue. There it would swallow a viewer's keys, and a
    # viewer's W would flap the bird.
    def _setAction(self, action: int, last_action: Any) -> None:
        self.player.flap()

    def _handle_player_events(self) -> None:
        pass


def headless_environment(frame_rate: int) -> Any:
    """PLE drawing to a surface of its own, which a window may show."""
    silent = {
        "SDL_VIDEODRIVER": "dummy",
        "SDL_AUDIODRIVER": "dummy",
        "SDL_NO_SIGNAL_HANDLERS": "1",
    }
    with patch.dict(os.environ, silent):
        environment = PLE(ScriptedFlappyBird(), fps=frame_rate, rng=_ScriptedTops(0))
    environment.game.screen = pygame.Surface(environment.getScreenDims(), depth=32)
    return environment
