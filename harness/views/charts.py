"""A run's fitness and species so far, drawn in the window."""

from collections.abc import Sequence

import pygame

from harness.core.results import Record
from harness.views.panel import MARGIN, RESTING, TEXT, Panel
from harness.views.stage import DIM, PAPER, RING
from harness.views.table import number

HEIGHT = 170
MAX_POINTS = 150
MEAN = "#6cb4ee"


def draw_history(panel: Panel, history: Sequence[Record]) -> float:
    """Above the keys. It returns where it starts."""
    top, width = panel.footer - HEIGHT, (panel.room - MARGIN) / 2
    picked = history[:: -(len(history) // MAX_POINTS + 1)][::-1]
    span = f"generation {picked[0].generation} to {picked[-1].generation}"
    for left, draw in ((MARGIN, _fitness), (2 * MARGIN + width, _species)):
        panel.box((left, top + 28), (width, HEIGHT - 62), RESTING)
        panel.write(span, 16, DIM, midtop=(left + width / 2, top + HEIGHT - 32))
        draw(panel, picked, left, top, width)
    return top


def _fitness(
    panel: Panel, history: Sequence[Record], left: float, top: float, width: float
) -> None:
    low = min(0, *(record.mean_fitness for record in history))
    span = max(max(each.best_fitness, each.mean_fitness) for each in history) - low or 1
    for column, (name, colour) in enumerate((("best", RING), ("mean", MEAN))):
        values = [getattr(record, f"{name}_fitness") for record in history]
        xs = (left + width * (at + 0.5) / len(values) for at in range(len(values)))
        ys = (top + HEIGHT - 40 - (HEIGHT - 74) * (value - low) / span for value in values)
        points = [*zip(xs, ys, strict=True)]
        panel.line([points[0], *points], colour, 3)
        panel.circle(points[-1], 5, colour)
        if column:
            panel.write(f"mean {number(values[-1])}", TEXT, colour, topright=(left + width, top))
        else:
            panel.write(f"Fitness: best {number(values[-1])}", TEXT, colour, topleft=(left, top))


def _species(
    panel: Panel, history: Sequence[Record], left: float, top: float, width: float
) -> None:
    last, step = history[-1], width / len(history)
    title = f"{last.species} species, {last.population} genomes" if last.species else "No species"
    panel.write(title, TEXT, PAPER, room=width, topleft=(left, top))
    unit = (HEIGHT - 62) / max(record.population for record in history)
    for at, record in enumerate(history):
        y, colour = top + HEIGHT - 34, pygame.Color(0)
        for key, size in record.species_members.items():
            colour.hsva, y = (key * 137 % 360, 55, 90, 100), y - size * unit
            panel.box((left + at * step, y), (step, size * unit), colour)
