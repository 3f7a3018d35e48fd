"""A run's fitness and species so far, drawn in the window."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from harness.core.history import HistoryRow
from harness.views.text.words import number
from harness.views.window.panel import MARGIN, Panel
from harness.views.window.stage import DIM, PAPER, RESTING, RING, TEXT

HEIGHT = 170  # of a chart, with its title above and its span of generations below
PLOT_TOP = 28
PLOT_HEIGHT = 108
PADDING = 6  # between a line and the edge of its plot
MAX_POINTS = 150
MEAN = "#6cb4ee"


class _Place(NamedTuple):
    left: float
    top: float
    width: float

    @property
    def plot_bottom(self) -> float:
        return self.top + PLOT_TOP + PLOT_HEIGHT


def draw_history(panel: Panel, history: Sequence[HistoryRow]) -> float:
    """Draws two charts just above the panel's keys, and returns the y at which they start."""
    top = panel.footer - HEIGHT
    width = (panel.room - MARGIN) / 2
    stride = len(history) // MAX_POINTS + 1
    picked = history[(len(history) - 1) % stride :: stride]  # always with the latest
    span = f"generation {picked[0].generation} to {picked[-1].generation}"
    for left, draw in ((MARGIN, _fitness), (2 * MARGIN + width, _species)):
        place = _Place(left, top, width)
        panel.box((left, top + PLOT_TOP), (width, PLOT_HEIGHT), RESTING)
        panel.write(span, 16, DIM, midtop=(left + width / 2, place.plot_bottom + 2))
        draw(panel, picked, place)
    return top


def _fitness(panel: Panel, history: Sequence[HistoryRow], place: _Place) -> None:
    best = [record.best_fitness for record in history]
    mean = [record.mean_fitness for record in history]
    low = min(0, *mean)
    span = max(best + mean) - low or 1
    for values, colour in ((best, RING), (mean, MEAN)):
        points = []
        for index, value in enumerate(values):
            x = place.left + place.width * (index + 0.5) / len(values)
            y = place.plot_bottom - PADDING - (PLOT_HEIGHT - 2 * PADDING) * (value - low) / span
            points.append((x, y))
        panel.line([points[0], *points], colour, 3)  # pygame needs at least two
        panel.circle(points[-1], 5, colour)
    left, top, width = place
    panel.write(f"Fitness: best {number(best[-1])}", TEXT, RING, topleft=(left, top))
    panel.write(f"mean {number(mean[-1])}", TEXT, MEAN, topright=(left + width, top))


def _species(panel: Panel, history: Sequence[HistoryRow], place: _Place) -> None:
    """A bar for each generation, in which its species are stacked."""
    last = history[-1]
    title = f"{last.species} species, {last.population} genomes" if last.species else "No species"
    panel.write(title, TEXT, PAPER, room=place.width, topleft=(place.left, place.top))
    bar_width = place.width / len(history)
    genome_height = PLOT_HEIGHT / max(record.population for record in history)
    for index, record in enumerate(history):
        y = place.plot_bottom
        for key, size in record.species_members.items():
            colour = pygame.Color(0)
            colour.hsva = (key * 137 % 360, 55, 90, 100)  # the golden angle keeps hues apart
            y -= size * genome_height
            corner = (place.left + index * bar_width, y)
            panel.box(corner, (bar_width, size * genome_height), colour)
