"""Learning curves across seeds and arms."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from harness.studies.clocks import Clock
from harness.studies.curves import SOLVED, Curves
from harness.studies.measures import BEST_FITNESS, SOLVE_RATE
from harness.views.figures.style import (
    BEST,
    DPI,
    MEAN,
    WIDTH,
    Picture,
    chart,
    longest_word,
    settle_axes,
    tidy,
    wrapped,
)

SPREAD = "median, and the middle 80% of seeds"
# Each line is thinner than the last and has its own dashes, so one that lies on another shows.
_STYLES: Sequence[dict[str, Any]] = (
    {"color": "#56b4e9", "linewidth": 3.6, "linestyle": "-"},
    {"color": "#d55e00", "linewidth": 2.2, "linestyle": (0, (3, 1.5))},
    {"color": "#009e73", "linewidth": 1.6, "linestyle": (0, (5, 1, 1, 1))},
    {"color": "#000000", "linewidth": 1.1, "linestyle": (0, (1, 1))},
)
_REFERENCE: dict[str, Any] = {"color": "#777777", "linewidth": 1, "linestyle": "--"}


class _Plot(NamedTuple):
    file: str
    column: str
    title: str
    y_label: str


_SOLVED = _Plot("share-solved", SOLVED, "Seeds solved, with a 95% interval", "Solved, %")
_SCORE = _Plot("best-score", "best_score", f"Best score so far: {SPREAD}", "Best score")
_VALIDATION = _Plot(
    "validation-score", "validation_score", f"The champion on validation: {SPREAD}", "Mean score"
)
_FITNESS = _Plot("best-fitness", "best_fitness", f"Best fitness so far: {SPREAD}", "Best fitness")


def seed_figures(curves: Curves, clock: Clock) -> dict[str, Picture]:
    """One arm's best and mean, as the paper draws them for one run."""
    figures = {}
    for measure in ("fitness", "score"):
        name = measure.capitalize()
        figure, axes = chart(f"{name}: {SPREAD}", f"{name} (higher is better)", _x_label(clock))
        _draw(axes, curves, f"best_{measure}", label="best so far", color=BEST)
        _draw(axes, curves, f"mean_{measure}", label="mean", color=MEAN)
        axes.legend(frameon=False)
        settle_axes(axes)
        figures[f"{measure}-across-seeds"] = figure
    return figures


def arm_figures(
    arms: Sequence[Curves], clock: Clock, shared: Collection[str], game: str = ""
) -> dict[str, Picture]:
    """A few arms share one chart. More would hide each other, so they get a panel each.

    `shared` has the keys of the measures that mean the same in every arm.
    """
    plots = [_SOLVED] if SOLVE_RATE.key in shared else []
    if all(np.isfinite(arm.bands[_VALIDATION.column].middle).any() for arm in arms):
        plots.append(_VALIDATION)
    plots.append(_SCORE)
    if BEST_FITNESS.key in shared:
        plots.append(_FITNESS)
    if game:
        plots = [plot._replace(title=f"{game}. {plot.title}") for plot in plots]
    draw = _together if len(arms) <= len(_STYLES) else _side_by_side
    figures = {plot.file: draw(arms, plot, clock) for plot in plots}
    if _SOLVED.file in figures:
        figures[_SOLVED.file].axes[0].set_ylim(-2, 102)
    return figures


def _together(arms: Sequence[Curves], plot: _Plot, clock: Clock) -> Picture:
    figure, axes = chart(plot.title, _y_label(plot), _x_label(clock))
    labels = [wrapped(_name(arm), 44) for arm in arms]
    for arm, label, style in zip(arms, labels, _STYLES, strict=False):
        _draw(axes, arm, plot.column, label=label, **style)
    settle_axes(axes)
    widest = max(len(line) for label in labels for line in label.splitlines())
    columns = 2 if widest <= 20 else 1
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.19 * math.ceil(lines / columns))
    figure.set_figwidth(max(WIDTH, 0.8 + 0.08 * widest))
    figure.legend(
        loc="outside lower center", ncols=columns, frameon=False, fontsize=9, handlelength=3
    )
    return figure


def _side_by_side(arms: Sequence[Curves], plot: _Plot, clock: Clock) -> Picture:
    columns = max(2, round(math.sqrt(len(arms) * 0.7)))  # about the shape of a page
    rows = math.ceil(len(arms) / columns)
    titles = [wrapped(_name(arm), 28) for arm in arms]
    width = max(2.2, 0.3 + 0.07 * longest_word(titles))
    height = 1.15 + 0.14 * max(title.count("\n") + 1 for title in titles)
    figure = Picture((0.4 + columns * width, 0.9 + rows * height), dpi=DPI, layout="constrained")
    title = f"{plot.title}. The dashed line is the first arm's."
    figure.suptitle(wrapped(title, 52), size=11)
    figure.set_label(title)
    figure.supxlabel(_x_label(clock), size=10)
    figure.supylabel(_y_label(plot), size=10)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True).ravel()
    for axes, arm, name in zip(panels, arms, titles, strict=False):
        tidy(axes)
        axes.set_title(name, size=8)
        axes.tick_params(labelsize=8)
        _draw(axes, arm, plot.column, color=MEAN)
        axes.plot(arms[0].times, arms[0].bands[plot.column].middle, **_REFERENCE)
    for index in range(len(arms), len(panels)):
        panels[index].remove()
        panels[index - columns].tick_params(labelbottom=True)
    return figure


def _name(arm: Curves) -> str:
    return f"{arm.name} ({arm.failed} of {arm.runs} failed)" if arm.failed else arm.name


def _x_label(clock: Clock) -> str:
    if clock.unit == "generations":
        return "Generation (sooner is better)"
    return f"{clock.unit.capitalize()} played (fewer is better)"


def _y_label(plot: _Plot) -> str:
    return f"{plot.y_label} (higher is better)"


def _draw(axes: Axes, curves: Curves, column: str, **style: Any) -> None:
    band = curves.bands[column]
    axes.fill_between(curves.times, band.low, band.high, color=style["color"], alpha=0.14, lw=0)
    axes.plot(curves.times, band.middle, marker="o" if len(curves.times) == 1 else "", **style)
