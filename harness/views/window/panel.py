"""The panel beside the game: a few lines, the network at work, and the keys."""

import math
from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from harness.core.game import Game
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.rule import rule_sentences
from harness.views.text.node_functions import how_nodes_compute
from harness.views.window.diagram import SMALL, Diagram
from harness.views.window.stage import DIM, HEIGHT, NIGHT, PAPER, TEXT, Board, font

MARGIN = 20
KEY_WIDTH = 220
MAX_LINES = 4  # of a rule


class _Line(NamedTuple):
    text: str
    size: int
    colour: str
    y: float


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
        self.shown: object = None  # what the next two were prepared for
        self.lines: list[_Line] = []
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
        """Draws its rule between these two heights, and its diagram if it is a network."""
        if self.shown != (id(policy), top, bottom):
            self.shown = (id(policy), top, bottom)
            self._prepare(policy, top, bottom)
        for line in self.lines:
            self.write(line.text, line.size, line.colour, topleft=(MARGIN, line.y))
        if self.diagram:
            self.diagram.draw()
        else:
            middle = (self.width / 2, (top + bottom) / 2)
            self.write("This player has no diagram.", TEXT, DIM, center=middle)

    def _prepare(self, policy: Policy, top: float, bottom: float) -> None:
        """The rule goes above the diagram, and what is needed to check its sums below."""
        rule, *threshold = rule_sentences(self.game, policy)
        above = self._wrapped(rule, TEXT)
        self.lines = [_Line(text, TEXT, PAPER, top + 23 * row) for row, text in enumerate(above)]
        self.diagram = None
        if not isinstance(policy, Network):
            return
        notes = how_nodes_compute(policy.pruned()) + threshold
        if len(notes) > MAX_LINES:
            notes = ["; ".join(notes)]
        below = [line for note in notes for line in self._wrapped(note, SMALL)]
        bottom -= 18 * len(below) + 8
        self.lines += [_Line(text, SMALL, DIM, bottom + 18 * row) for row, text in enumerate(below)]
        self.diagram = Diagram(self, policy, self.game, top + 23 * len(above) + 4, bottom - 4)

    def _wrapped(self, text: str, size: int) -> list[str]:
        text = "".join(filter(str.isprintable, text[:1000]))
        width, _ = font(size).size(text)
        letters = int(0.97 * len(text) * self.room / width)
        return wrap(text, letters, max_lines=MAX_LINES, placeholder=" …")
