"""Something to look at, which a window or a recording plays frame by frame."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import pygame

from harness.core.art import art_of
from harness.core.game import Game
from harness.core.network import Network
from harness.core.policy import Policy
from harness.views.layout import lay_out
from harness.views.window.diagram import width_for
from harness.views.window.panel import Panel
from harness.views.window.stage import HEIGHT, NIGHT, Stage, stage_size

PANEL_WIDTH = 480
WIDEST_PANEL = 980


def panel_width_for(policy: Policy) -> int:
    """A deep network gets a wider panel."""
    needed = width_for(lay_out(policy.pruned())) if isinstance(policy, Network) else 0
    return min(WIDEST_PANEL, max(PANEL_WIDTH, needed + needed % 2))  # even, for video


class Scene(ABC):
    """A stage for the game and a panel beside it. A subclass says what happens on them."""

    is_played = False  # by a person, so that Space and clicks are theirs, and the speed is fixed

    def __init__(self, game: Game, keys: Sequence[tuple[str, str]], panel: int) -> None:
        self.game = game
        self.keys = keys
        self.art = art_of(game)
        stage_width, _ = stage_size(self.art)
        self.size = (round(stage_width / 2) * 2 + panel, HEIGHT)  # its natural one; even, for video
        self.finished = False
        self._fitted = (0, 0)

    @abstractmethod
    def step(self) -> bool:
        """Plays a frame. False means that it should be seen, however fast the viewer goes."""

    @abstractmethod
    def skip(self) -> None:
        """Moves on to the next course or generation."""

    @abstractmethod
    def paint(self, status: str) -> None:
        """Draws the stage and the panel."""

    def steer(self, direction: int) -> None:  # noqa: B027 (optional)
        """Passes on the viewer's up and down keys."""

    def tap(self) -> None:  # noqa: B027 (optional)
        """Passes on Space or a click."""

    def draw(self, surface: pygame.Surface, status: str = "") -> None:
        """Fills a surface of any size, drawing afresh for it instead of stretching."""
        width, height = surface.get_size()
        if self._fitted != (width, height):
            zoom = max(0.05, min(width / self.size[0], height / HEIGHT))
            self.stage = Stage(self.art, zoom)
            self._fitted = (width, height)
            room = max(PANEL_WIDTH, min(WIDEST_PANEL, width / zoom - self.stage.width))
            self.panel = Panel(self.game, self.keys, room, zoom)
        self.paint(status)
        surface.fill(NIGHT)
        stage = self.stage.surface
        panel = self.panel.surface
        left = max(0, width - stage.get_width() - panel.get_width()) // 2
        surface.blit(stage, stage.get_rect(midleft=(left, height // 2)))
        surface.blit(panel, panel.get_rect(midleft=(left + stage.get_width(), height // 2)))
