"""A network at work, drawn in the window's panel."""

import math
from collections.abc import Mapping

import pygame

from harness.core.game import Game
from harness.core.network import Network, Node, input_id
from harness.views.layout import NEGATIVE, POSITIVE, Layout, lay_out, weight_text
from harness.views.text.node_functions import node_lines
from harness.views.window.stage import DIM, NIGHT, PAPER, RESTING, TEXT, Board, Point

SMALL = 14  # the size of letters for biases and weights
# The room that each part needs if every number is to be written.
SENSORS_WIDTH = 150
OUTPUTS_WIDTH = 125
LAYER_WIDTH = 156
BARE_LAYER_WIDTH = 40  # without them
ROW_HEIGHT = 15


def width_for(layout: Layout) -> int:
    """How wide a board must be to show it."""
    layer = LAYER_WIDTH if layout.weights else BARE_LAYER_WIDTH
    return SENSORS_WIDTH + layer * layout.layers + OUTPUTS_WIDTH


class Diagram:
    """One network between two heights of a board. Each frame, it is lit by its latest values."""

    def __init__(
        self, board: Board, network: Network, game: Game, top: float, bottom: float
    ) -> None:
        self.board = board
        self.network = network
        self.game = game
        self.drawn = network.pruned()
        self.top = top
        self.height = bottom - top
        self.layout = lay_out(self.drawn)
        if width_for(self.layout) > board.width or ROW_HEIGHT * self.layout.rows > self.height:
            self.layout = lay_out(self.drawn, with_weights=False)
        spare = max(0, board.width - width_for(self.layout))
        self.left = SENSORS_WIDTH + min(110, spare / 2)
        self.width = board.width - self.left - OUTPUTS_WIDTH
        self.row = self.height / self.layout.rows

    def draw(self) -> None:
        slots = self.network.wiring.slots
        values = {node: float(self.network.values[slot]) for node, slot in slots.items()}
        self._draw_links(values)
        if self.layout.weights:
            self._draw_weights()
        self._draw_nodes(values)
        self._draw_sensors(values)
        self._draw_outputs(values)

    def _at(self, point: Point) -> Point:
        x, y = point
        return self.left + x * self.width, self.top + y * self.height

    def _draw_links(self, values: Mapping[int, float]) -> None:
        """Hue is the weight's sign. Brightness is this frame's share of the node's input."""
        links = self.drawn.connections
        loudest: dict[int, float] = {}
        signals = [abs(values[link.source] * link.weight) for link in links]
        for link, signal in zip(links, signals, strict=True):
            loudest[link.target] = max(loudest.get(link.target, signal), signal)
        for link, signal in zip(links, signals, strict=True):
            share = signal / (loudest[link.target] or 1)
            colour = _shade(math.copysign(0.35 + 0.65 * share, link.weight))
            width = min(8, 2 + 2 * abs(link.weight), self.row / 2.5)
            self.board.line([*map(self._at, self.layout.paths[link.ends])], colour, width)

    def _draw_weights(self) -> None:
        for link in self.drawn.connections:
            x, y = self._at(self.layout.weights[link.ends])
            text = weight_text(link, self.layout)
            half = 4 * len(text) + 3
            self.board.box((x - half, y - 8), (2 * half, 16), NIGHT, 6)
            self.board.write(text, SMALL, center=(x, y))

    def _draw_nodes(self, values: Mapping[int, float]) -> None:
        spacing = self.height / max(self.network.inputs, self.network.outputs)
        for node, point in self.layout.nodes.items():
            is_hidden = node >= self.network.outputs
            radius = min(10, self.row) if is_hidden else min(15, spacing / 2)
            self.board.circle(self._at(point), radius, _shade(values[node]))
            self.board.circle(self._at(point), radius, PAPER, 1 if is_hidden else 2)
        for gene in self.drawn.nodes:
            if self.layout.weights and gene.id >= self.network.outputs:
                lines = [*node_lines(gene), f"= {values[gene.id]:.3g}"]
                x, y = self._at(self.layout.nodes[gene.id])
                half = 7 * len(lines) + 2
                self.board.box((x - 44, y - half), (88, 2 * half), _shade(values[gene.id] / 2), 8)
                for row, line in enumerate(lines):
                    self.board.write(line, 12, room=88, midtop=(x, y - half + 2 + 14 * row))

    def _draw_sensors(self, values: Mapping[int, float]) -> None:
        """Names them, with their values where there is space."""
        spacing = self.height / max(1, self.network.inputs)
        room = self.left - 30
        for index, label in enumerate(self.game.inputs.labels):
            x, y = self._at(self.layout.nodes[input_id(index)])
            if spacing >= 2 * TEXT + 6:
                self.board.write(label, TEXT, room=room, bottomright=(x - 22, y))
                self.board.write(f"{values[input_id(index)]:.4g}", TEXT, DIM, topright=(x - 22, y))
            else:
                self.board.write(label, min(TEXT, spacing), room=room, midright=(x - 22, y))

    def _draw_outputs(self, values: Mapping[int, float]) -> None:
        spacing = self.height / self.network.outputs
        room = OUTPUTS_WIDTH - 24
        for gene in self.drawn.nodes:
            if gene.id >= self.network.outputs:
                continue
            x, y = self._at(self.layout.nodes[gene.id])
            size = min(TEXT, spacing / 2)
            lines = node_lines(gene) + self._sum_line(gene, values)
            if spacing < 2 * TEXT + 6 + 16 * len(lines):
                lines = []
            y -= 8 * len(lines)
            name = self.game.output_names[gene.id]
            self.board.write(name, size, room=room, bottomleft=(x + 22, y))
            self.board.write(
                _output_text(values[gene.id]), size, DIM, room=room, topleft=(x + 22, y)
            )
            for row, line in enumerate(lines):
                self.board.write(line, SMALL, DIM, room=room, topleft=(x + 22, y + 22 + 16 * row))

    def _sum_line(self, gene: Node, values: Mapping[int, float]) -> list[str]:
        """An output is often saturated, and then only its z shows whether a sum is right."""
        if self.network.recurrent or gene.aggregation != "sum":
            return []
        links = self.network.wiring.incoming[gene.id]
        total = sum(weight * values[source] for source, weight in links)
        return [f"z = {gene.bias + gene.response * total:.3g}"]


def _output_text(value: float) -> str:
    """An output's value, with enough digits to show which of two near 0 is the larger."""
    return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"


def _shade(value: float) -> pygame.Color:
    strength = min(1.0, abs(value)) if math.isfinite(value) else 1.0
    return pygame.Color(RESTING).lerp(POSITIVE if value > 0 else NEGATIVE, strength)
