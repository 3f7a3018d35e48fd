"""The panel beside the game: a caption, the network at work, and the keys."""

import math
from collections.abc import Sequence

import pygame

from harness.core.game import Game, Policy
from harness.core.network import Network
from harness.views.layout import NEGATIVE, POSITIVE, node_positions
from harness.views.stage import DIM, HEIGHT, NIGHT, PAPER, write

WIDTH = 440
RESTING = "#39455f"


class Panel:
    def __init__(self, game: Game, keys: Sequence[tuple[str, str]]) -> None:
        self.game, self.keys = game, keys
        self.surface = pygame.Surface((WIDTH, HEIGHT), depth=32)
        self.footer = HEIGHT - 20 - 24 * math.ceil(len(keys) / 2)
        self.area = pygame.Rect(140, 100, WIDTH - 220, self.footer - 120)
        self.network: Network | None = None
        self.places: dict[int, tuple[float, float]] = {}

    def draw(self, title: str, caption: str, status: str, policy: Policy) -> None:
        self.surface.fill(NIGHT)
        write(self.surface, title, 20, PAPER, True, topleft=(20, 18))
        write(self.surface, caption, 14, DIM, topleft=(20, 48))
        write(self.surface, status, 14, PAPER, topleft=(20, 70))
        if isinstance(policy, Network):
            self._draw_network(policy)
        else:
            write(self.surface, "This player has no diagram.", 14, DIM, center=self.area.center)
        for index, (key, effect) in enumerate(self.keys):
            x, y = 20 + 205 * (index % 2), self.footer + 24 * (index // 2)
            write(self.surface, key, 14, PAPER, True, topleft=(x, y))
            write(self.surface, effect, 14, DIM, topleft=(x + 58, y))

    def _draw_network(self, network: Network) -> None:
        order, incoming, slots = network.wiring
        if network is not self.network:
            self.network, area = network, self.area
            edges = [(source, node) for node in order for source, _ in incoming[node]]
            self.places = {
                node: (area.left + x * area.width, area.top + y * area.height)
                for node, (x, y) in node_positions(network, order, edges).items()
            }
        values = {node: float(network.values[slot]) for node, slot in slots.items()}
        roomy = len(order) <= 20
        for node in order:
            signals = [values[source] * weight for source, weight in incoming[node]]
            loudest = max(map(abs, signals), default=0) or 1
            for (source, weight), signal in zip(incoming[node], signals, strict=True):
                # Hue is the weight's sign. Brightness is this frame's share of the node's input.
                colour = _shade(math.copysign(0.25 + 0.75 * abs(signal) / loudest, weight))
                width = min(6, 2 + int(abs(weight))) if roomy else 1
                pygame.draw.line(
                    self.surface, colour, self.places[source], self.places[node], width
                )
        for node, (x, y) in self.places.items():
            named, value = node < network.outputs, values[node]
            radius = 13 if named else 9 if roomy else 4
            pygame.draw.circle(self.surface, _shade(value), (x, y), radius)
            pygame.draw.circle(self.surface, PAPER, (x, y), radius, 2 if named else 1)
            if node < 0:
                write(self.surface, self.game.labels[-1 - node], 14, bottomright=(x - 20, y))
                write(self.surface, f"{value:.2f}", 13, DIM, topright=(x - 20, y))
            elif named:
                write(self.surface, self.game.output_names[node], 14, bottomleft=(x + 18, y))
                write(self.surface, f"{value:.2f}", 13, DIM, topleft=(x + 18, y))


def _shade(value: float) -> pygame.Color:
    strength = min(1.0, abs(value)) if math.isfinite(value) else 1.0
    return pygame.Color(RESTING).lerp(POSITIVE if value > 0 else NEGATIVE, strength)
