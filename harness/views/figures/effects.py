"""The figure of a study's answer: how often each level is ahead, as a point with its interval."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from harness.views.figures.style import DPI, MEAN, WIDTH, Picture, longest_word, wrapped
from harness.views.text.words import capitalised

LABEL_WIDTH = 26  # characters
GREY = "#777777"
Data = Mapping[str, Any]  # as study.json has it


class _Row(NamedTuple):
    label: str
    result: Data
    is_one_game: bool = False


class _Panel(NamedTuple):
    title: str
    x_label: str
    rows: Sequence[_Row]


def differences_figure(effects: Sequence[Data]) -> Picture:
    """Panels, one a test, stand in as many columns as keep the figure the shape of a page."""
    panels = [_panel(name, [*own]) for name, own in groupby(effects, itemgetter("measure"))]
    labels = [[wrapped(row.label, LABEL_WIDTH) for row in panel.rows] for panel in panels]
    every_label = [label for own in labels for label in own]
    row_height = 0.12 + 0.15 * max(label.count("\n") + 1 for label in every_label)
    heights = [row_height * len(panel.rows) + 0.15 for panel in panels]
    longest = longest_word([*every_label, *(panel.title for panel in panels)])
    width = WIDTH + 0.08 * max(0, longest - LABEL_WIDTH)
    frame = 0.95  # inches for a panel's title and axis
    stacked = sum(heights) + frame * len(panels)
    columns = min(len(panels), max(1, math.ceil(math.sqrt(stacked / (1.6 * width)))))
    rows = math.ceil(len(panels) / columns)
    ratios = [max(heights[row * columns :][:columns]) for row in range(rows)]
    size = (columns * width, 0.55 + sum(ratios) + frame * rows)
    figure = Picture(size, dpi=DPI, layout="constrained")
    title = "The main measure. A point is filled if established."
    figure.suptitle(wrapped(title, 48 * columns), size=11)
    figure.set_label(f"{title} The tables have the same numbers.")
    places = figure.subplots(rows, columns, squeeze=False, height_ratios=ratios).ravel()
    for axes, panel, names in zip(places, panels, labels, strict=False):
        _draw(axes, panel, names)
    for axes in places[len(panels) :]:
        axes.remove()
    return figure


def _panel(measure: str, effects: Sequence[Data]) -> _Panel:
    contrasts = [contrast for effect in effects for contrast in effect["contrasts"]]
    title = capitalised(measure)
    if len(effects) == 1:
        title += f", against {contrasts[0]['baseline']}"
    rows = []
    for contrast in contrasts:
        against = f" against {contrast['baseline']}" if len(effects) > 1 else ""
        rows.append(_Row(contrast["level"] + against, contrast))
        rows += [_Row(f"on {game}", result, True) for game, result in contrast["games"].items()]
    ends = "lower ← → higher" if effects[0]["better"] == "neither" else "worse ← → better"
    return _Panel(title, f"Ahead, % of the time\n{ends}", rows)


def _draw(axes: Axes, panel: _Panel, labels: Sequence[str]) -> None:
    axes.set_title(wrapped(panel.title, 34), size=9, weight="bold")
    axes.set_xlabel(panel.x_label, size=9)
    axes.tick_params(labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.axvline(50, color="#555555", linewidth=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlim=(0, 100), ylim=(len(labels) - 0.5, -0.5))
    for place, (row, label) in enumerate(zip(panel.rows, axes.get_yticklabels(), strict=True)):
        result = row.result
        colour = GREY if row.is_one_game else MEAN
        if result["low"] is not None:
            axes.plot([100 * result["low"], 100 * result["high"]], [place, place], color=colour)
        face = colour if result.get("established") else "white"
        marker = "|" if row.is_one_game else "o"
        axes.plot(100 * result["ahead"], place, marker, color=colour, mfc=face, clip_on=False)
        if row.is_one_game:
            label.set(color="#555555", size=8)
