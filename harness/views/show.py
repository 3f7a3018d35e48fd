"""Something to look at, which a window or a recording plays frame by frame."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import pygame

from harness.core.extras import art_of
from harness.core.game import Game
from harness.views.panel import WIDTH, Panel
from harness.views.stage import HEIGHT, NIGHT, Stage


class Show(ABC):
    def __init__(self, game: Game, keys: Sequence[tuple[str, str]]) -> None:
        self.art = art_of(game)
        self.stage, self.panel = Stage(self.art), Panel(game, keys)
        self.size = (self.stage.surface.get_width() + WIDTH, HEIGHT)
        self.finished = False

    @abstractmethod
    def step(self) -> bool:
        """Plays a frame. False means that it should be seen, however fast the viewer goes."""

    @abstractmethod
    def skip(self) -> None:
        """Moves on to the next course or generation."""

    @abstractmethod
    def steer(self, direction: int) -> None:
        """Passes on the viewer's up and down keys."""

    @abstractmethod
    def paint(self, status: str) -> None:
        """Draws the stage and the panel."""

    def draw(self, surface: pygame.Surface, status: str = "") -> None:
        self.paint(status)
        surface.fill(NIGHT)
        surface.blit(self.stage.surface, self.stage.surface.get_rect(midleft=(0, HEIGHT // 2)))
        surface.blit(self.panel.surface, (self.stage.surface.get_width(), 0))
