"""PLE's FlappyBird with chosen pipes and constants. Its rules are untouched."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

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
    gravity = 1
    flap_power = 9
    resetting = False

    def configure(
        self,
        tops: Iterator[int],
        spacing: float,
        reuse_offset: float,
        opening: int,
        gravity: int,
        flap_power: int,
    ) -> None:
        """Takes effect at the next reset."""
        self.rng.tops = tops
        self.pipe_offsets = [0, spacing, 2 * spacing]
        self.reuse_offset = reuse_offset
        self.pipe_gap = opening
        self.gravity = gravity
        self.flap_power = flap_power

    def init(self) -> None:
        self.resetting = True
        super().init()
        self.resetting = False
        self.player.vel = 0  # PLE keeps the last episode's, which makes fitness depend on order
        self.player.GRAVITY = self.gravity
        self.player.FLAP_POWER = self.flap_power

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


def environment(frame_rate: int) -> Any:
    ple = PLE(ScriptedFlappyBird(), fps=frame_rate, rng=_ScriptedTops(0))
    ple.game.screen = pygame.Surface(ple.getScreenDims(), depth=32)  # the window is the viewer's
    return ple
