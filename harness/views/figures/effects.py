"""Figures of what was tested: each lead as a point, with its interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from harness.studies.analysis import Analysis
from harness.studies.effects import Effect
from harness.studies.measures import Better, Measure
from harness.studies.statistics import Lead
from harness.views.figures.style import DPI, MEAN, WIDTH, Picture, longest_word, wrapped
from harness.views.text.cells import chance_ahead
from harness.views.text.words import capitalised

LABEL_WIDTH = 26  # characters


class _Row(NamedTuple):
    label: str
    lead: Lead
    established: bool


class _Panel(NamedTuple):
    title: str
    x_label: str
    rows: Sequence[_Row]
    centre: float = 50  # where there is no difference


def effect_figures(analysis: Analysis) -> dict[str, Picture]:
    """A measure on which no run differs gets no panel."""
    main = [
        _contrast_panel(each.measure, [e for e in analysis.effects if e.measure is each.measure])
        for each in analysis.main
    ]
    main.append(_interaction_panel(analysis.interactions))
    secondary = [_contrast_panel(*each) for each in analysis.secondary_by_measure]
    titles = {
        "differences": "The main measure, with 95% intervals. A filled point is established.",
        "secondary": "Secondary measures, with 95% intervals. They establish nothing.",
    }
    figures = {}
    for name, panels in (("differences", main), ("secondary", secondary)):
        shown = [panel for panel in panels if any(row.lead.varies for row in panel.rows)]
        if shown:
            figures[name] = _figure(titles[name], shown)
    return figures


def _contrast_panel(measure: Measure, effects: Sequence[Effect]) -> _Panel:
    contrasts = [contrast for effect in effects for contrast in effect.contrasts]
    baselines = {each.baseline for each in contrasts}
    title = capitalised(measure.title)
    if len(baselines) == 1:
        title += f", against {contrasts[0].baseline}"
    rows = [
        _Row(
            each.level if len(baselines) == 1 else f"{each.level} against {each.baseline}",
            each.lead,
            each.established,
        )
        for each in contrasts
    ]
    ends = "lower ← → higher" if measure.better is Better.NEITHER else "worse ← → better"
    return _Panel(title, f"Ahead, % of the time\n{ends}", rows)


def _interaction_panel(effects: Sequence[Effect]) -> _Panel:
    rows = []
    for effect in effects:
        where = f" on {effect.measure.test}" if effect.measure.test else ""
        for each in effect.interactions:
            label = f"{each.before.level} with {each.other_level}{where}"
            rows.append(_Row(label, each.lead, each.established))
    return _Panel("Interactions", "Change in its lead, points\nworse together ← → better", rows, 0)


def _figure(title: str, panels: Sequence[_Panel]) -> Picture:
    """Panels stand one above another, in as many columns as keep the figure the shape of a page."""
    labels = [[wrapped(row.label, LABEL_WIDTH) for row in panel.rows] for panel in panels]
    row_height = 0.12 + 0.15 * max(label.count("\n") + 1 for each in labels for label in each)
    heights = [row_height * len(panel.rows) + 0.15 for panel in panels]
    longest = longest_word(
        [*(label for each in labels for label in each), *(p.title for p in panels)]
    )
    width = WIDTH + 0.08 * max(0, longest - LABEL_WIDTH)
    frame = 0.95  # inches for a panel's title and axis
    stacked = sum(heights) + frame * len(panels)
    columns = min(len(panels), max(1, math.ceil(math.sqrt(stacked / (1.6 * width)))))
    rows = math.ceil(len(panels) / columns)
    ratios = [max(heights[row * columns :][:columns]) for row in range(rows)]
    size = (columns * width, 0.55 + sum(ratios) + frame * rows)
    figure = Picture(size, dpi=DPI, layout="constrained")
    figure.suptitle(wrapped(title, 48 * columns), size=11)
    figure.set_label(f"{title} The tables have the same numbers.")
    places = figure.subplots(rows, columns, squeeze=False, height_ratios=ratios).ravel()
    for axes, panel, names in zip(places, panels, labels, strict=False):
        _draw(axes, panel, names)
    for axes in places[len(panels) :]:
        axes.remove()
    return figure


def _draw(axes: Axes, panel: _Panel, labels: Sequence[str]) -> None:
    axes.set_title(wrapped(panel.title, 34), size=9, weight="bold")
    axes.set_xlabel(panel.x_label, size=9)
    axes.tick_params(labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.axvline(panel.centre, color="#555555", linewidth=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    reach = 50.0
    for place, row in enumerate(panel.rows):
        low, value, high = (
            chance_ahead(each) - 50 for each in (row.lead.low, row.lead.value, row.lead.high)
        )
        reach = max(reach, -low, high)
        axes.plot([panel.centre + low, panel.centre + high], [place, place], color=MEAN)
        face = MEAN if row.established else "white"
        axes.plot(panel.centre + value, place, "o", color=MEAN, mfc=face, clip_on=False)
    axes.set_xlim(panel.centre - reach, panel.centre + reach)
