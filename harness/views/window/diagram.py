"""A network at work, drawn in the window's panel."""

import math
from collections.abc import Mapping

import pygame

from harness.core.game import Game
from harness.core.network import Connection, Network, input_id
from harness.views.layout import NEGATIVE, POSITIVE, node_positions
from harness.views.window.stage import DIM, NIGHT, PAPER, RESTING, TEXT, Board, Point

MAX_WEIGHTS = 12  # that are given as numbers
CROWD = 20  # with more nodes than this, everything is drawn thinner


class Diagram:
    """One network's nodes and connections. Each frame, they are lit by its latest values."""

    def __init__(self, network: Network, game: Game) -> None:
        self.network = network
        self.game = game
        wiring = network.wiring
        self.links = [
            Connection((source, node), weight)
            for node in wiring.order
            for source, weight in wiring.incoming[node]
        ]
        self.positions = node_positions(network, wiring.order, self.links)
        self.is_crowded = len(wiring.order) > CROWD

    def draw(self, board: Board, top: float, bottom: float) -> None:
        """Fills the board's width, between these two heights."""
        left = min(260, 0.38 * board.width)  # the sensors' names stand before this
        width = board.width - left - 110
        height = bottom - top - 10
        places = {
            node: (left + x * width, top + y * height) for node, (x, y) in self.positions.items()
        }
        slots = self.network.wiring.slots
        values = {node: float(self.network.values[slot]) for node, slot in slots.items()}
        self._draw_links(board, places, values)
        if len(self.links) <= MAX_WEIGHTS:
            self._draw_weights(board, places)
        spacing = height / max(1, self.network.inputs)
        self._draw_nodes(board, places, values, spacing)
        self._draw_names(board, places, values, spacing, room=left - 30)

    def _draw_links(
        self, board: Board, places: Mapping[int, Point], values: Mapping[int, float]
    ) -> None:
        """Hue is the weight's sign. Brightness is this frame's share of the node's input."""
        loudest: dict[int, float] = {}
        signals = [abs(values[link.source] * link.weight) for link in self.links]
        for link, signal in zip(self.links, signals, strict=True):
            loudest[link.target] = max(loudest.get(link.target, signal), signal)
        for link, signal in zip(self.links, signals, strict=True):
            share = signal / (loudest[link.target] or 1)
            colour = _shade(math.copysign(0.35 + 0.65 * share, link.weight))
            width = 1 if self.is_crowded else min(8, 2 + 2 * abs(link.weight))
            board.line([places[link.source], places[link.target]], colour, width)

    def _draw_weights(self, board: Board, places: Mapping[int, Point]) -> None:
        for link in self.links:
            x1, y1 = places[link.source]
            x2, y2 = places[link.target]
            along = 0.22 if x2 - x1 > 180 else 0.5  # long links are furthest apart near their start
            x = x1 + along * (x2 - x1)
            y = y1 + along * (y2 - y1)
            decimals = 2 if abs(link.weight) < 10 else 0
            board.box((x - 26, y - 10), (52, 20), NIGHT, 6)
            board.write(f"{link.weight:+.{decimals}f}", 16, center=(x, y))

    def _draw_nodes(
        self, board: Board, places: Mapping[int, Point], values: Mapping[int, float], spacing: float
    ) -> None:
        hidden_radius = 4 if self.is_crowded else 10
        for node, place in places.items():
            is_hidden = node >= self.network.outputs
            radius = hidden_radius if is_hidden else min(15, spacing / 2)
            board.circle(place, radius, _shade(values[node]))
            board.circle(place, radius, PAPER, 1 if is_hidden else 2)

    def _draw_names(
        self,
        board: Board,
        places: Mapping[int, Point],
        values: Mapping[int, float],
        spacing: float,
        room: float,
    ) -> None:
        """Names the sensors and the outputs, with their values where there is space."""
        for index, label in enumerate(self.game.labels):
            x, y = places[input_id(index)]
            if spacing >= 2 * TEXT + 6:
                board.write(label, TEXT, room=room, bottomright=(x - 22, y))
                board.write(f"{values[input_id(index)]:.4g}", TEXT, DIM, topright=(x - 22, y))
            else:
                board.write(label, min(TEXT, spacing), room=room, midright=(x - 22, y))
        for node, name in enumerate(self.game.output_names):
            x, y = places[node]
            board.write(name, TEXT, bottomleft=(x + 22, y))
            board.write(f"{values[node]:.2f}", TEXT, DIM, topleft=(x + 22, y))


def _shade(value: float) -> pygame.Color:
    strength = min(1.0, abs(value)) if math.isfinite(value) else 1.0
    return pygame.Color(RESTING).lerp(POSITIVE if value > 0 else NEGATIVE, strength)
