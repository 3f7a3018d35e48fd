"""The panel beside the game: a few lines, the network at work, and the keys."""

import math
from collections.abc import Sequence
from textwrap import wrap

from harness.core.game import Game
from harness.core.network import Network
from harness.core.policy import Policy
from harness.views.window.diagram import Diagram
from harness.views.window.stage import DIM, HEIGHT, NIGHT, PAPER, TEXT, Board

MARGIN = 20
KEY_WIDTH = 220


class Panel(Board):
    """`keys` are the keys to list at its foot, each with its effect."""

    def __init__(
        self, game: Game, keys: Sequence[tuple[str, str]], width: float, zoom: float
    ) -> None:
        super().__init__(width, HEIGHT, zoom)
        self.game = game
        self.keys = keys
        self.room = width - 2 * MARGIN
        self.columns = max(1, int(self.room // KEY_WIDTH))
        self.footer = HEIGHT - 12 - 26 * math.ceil(len(keys) / self.columns)
        self.diagram: Diagram | None = None

    def begin(self, title: str, lines: Sequence[str]) -> float:
        """Draws the text and the keys, and returns where the space between them starts."""
        self.surface.fill(NIGHT)
        self.write(title, 28, PAPER, True, self.room, topleft=(MARGIN, 14))
        wrapped = [part for line in lines for part in wrap(line, int(self.room / 11))]
        for row, line in enumerate(wrapped):
            self.write(line, 20, DIM, room=self.room, topleft=(MARGIN, 54 + 26 * row))
        for index, (key, effect) in enumerate(self.keys):
            row, column = divmod(index, self.columns)
            x = MARGIN + KEY_WIDTH * column
            y = self.footer + 26 * row
            self.write(key, TEXT, PAPER, True, topleft=(x, y))
            self.write(effect, TEXT, DIM, topleft=(x + 72, y))
        return 66 + 26 * len(wrapped)

    def draw_policy(self, policy: Policy, top: float, bottom: float) -> None:
        """Draws its diagram between these two heights, if it is a network."""
        if not isinstance(policy, Network):
            middle = (self.width / 2, (top + bottom) / 2)
            self.write("This player has no diagram.", TEXT, DIM, center=middle)
            return
        if not self.diagram or self.diagram.network is not policy:
            self.diagram = Diagram(policy, self.game)
        self.diagram.draw(self, top, bottom)
