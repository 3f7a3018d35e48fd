"""The panel beside the game: a few lines, the network at work, and the keys."""

import math
from collections.abc import Sequence
from textwrap import wrap

import pygame

from harness.core.game import Game
from harness.core.network import Network
from harness.core.policy import Policy
from harness.views.layout import NEGATIVE, POSITIVE, node_positions
from harness.views.stage import DIM, HEIGHT, NIGHT, PAPER, Board, Point

MARGIN, KEY_WIDTH, TEXT = 20, 220, 18
MAX_WEIGHTS = 12  # that are given as numbers
RESTING = "#39455f"


class Panel(Board):
    def __init__(
        self, game: Game, keys: Sequence[tuple[str, str]], width: float, zoom: float
    ) -> None:
        super().__init__(width, HEIGHT, zoom)
        self.game, self.keys, self.room = game, keys, width - 2 * MARGIN
        self.columns = max(1, int(self.room // KEY_WIDTH))
        self.footer = HEIGHT - 12 - 26 * math.ceil(len(keys) / self.columns)
        self.network: Network | None = None
        self.places: dict[int, Point] = {}

    def begin(self, title: str, lines: Sequence[str]) -> float:
        """Draws the text and the keys, and returns where the space between them starts."""
        self.surface.fill(NIGHT)
        self.write(title, 28, PAPER, True, self.room, topleft=(MARGIN, 14))
        wrapped = [part for line in lines for part in wrap(line, int(self.room / 11))]
        for row, line in enumerate(wrapped):
            self.write(line, 20, DIM, room=self.room, topleft=(MARGIN, 54 + 26 * row))
        for index, (key, effect) in enumerate(self.keys):
            row, column = divmod(index, self.columns)
            x, y = MARGIN + KEY_WIDTH * column, self.footer + 26 * row
            self.write(key, TEXT, PAPER, True, topleft=(x, y))
            self.write(effect, TEXT, DIM, topleft=(x + 72, y))
        return 66 + 26 * len(wrapped)

    def draw_policy(self, policy: Policy, top: float, bottom: float) -> None:
        if not isinstance(policy, Network):
            middle = self.width / 2, (top + bottom) / 2
            self.write("This player has no diagram.", TEXT, DIM, center=middle)
            return
        order, incoming, slots = policy.wiring
        if policy is not self.network:
            edges = [(source, node) for node in order for source, _ in incoming[node]]
            self.network, self.places = policy, node_positions(policy, order, edges)
        left, height = min(260, 0.38 * self.width), bottom - top - 10
        places = {
            node: (left + x * (self.width - left - 110), top + y * height)
            for node, (x, y) in self.places.items()
        }
        values = {node: float(policy.values[slot]) for node, slot in slots.items()}
        links = [(source, node, weight) for node in order for source, weight in incoming[node]]
        loudest = {
            n: max((abs(values[s] * w) for s, w in incoming[n]), default=0) or 1 for n in order
        }
        for source, node, weight in links:
            # Hue is the weight's sign. Brightness is this frame's share of the node's input.
            share = abs(values[source] * weight) / loudest[node]
            width = min(8, 2 + 2 * abs(weight)) if len(order) <= 20 else 1
            colour = _shade(math.copysign(0.35 + 0.65 * share, weight))
            self.line([places[source], places[node]], colour, width)
        for source, node, weight in links if len(links) <= MAX_WEIGHTS else ():
            (x1, y1), (x2, y2) = places[source], places[node]
            along = 0.22 if x2 - x1 > 180 else 0.5
            x, y = x1 + along * (x2 - x1), y1 + along * (y2 - y1)
            self.box((x - 26, y - 10), (52, 20), NIGHT, 6)
            self.write(f"{weight:+.{2 if abs(weight) < 10 else 0}f}", 16, center=(x, y))
        spacing = height / max(1, policy.inputs)
        for node, (x, y) in places.items():
            named, value = node < policy.outputs, values[node]
            radius = min(15, spacing / 2) if named else 10 if len(order) <= 20 else 4
            self.circle((x, y), radius, _shade(value))
            self.circle((x, y), radius, PAPER, 2 if named else 1)
            label = self.game.labels[-1 - node] if node < 0 else ""
            if label and spacing >= 2 * TEXT + 6:
                self.write(label, TEXT, room=left - 30, bottomright=(x - 22, y))
                self.write(f"{value:.4g}", TEXT, DIM, topright=(x - 22, y))
            elif label:
                self.write(label, min(TEXT, spacing), room=left - 30, midright=(x - 22, y))
            elif named:
                self.write(self.game.output_names[node], TEXT, bottomleft=(x + 22, y))
                self.write(f"{value:.2f}", TEXT, DIM, topleft=(x + 22, y))


def _shade(value: float) -> pygame.Color:
    strength = min(1.0, abs(value)) if math.isfinite(value) else 1.0
    return pygame.Color(RESTING).lerp(POSITIVE if value > 0 else NEGATIVE, strength)
