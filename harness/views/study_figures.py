"""Figures across seeds and arms."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.studies.curves import Curves
from harness.studies.summary import ArmSummary
from harness.views.conclusions import MEASURES
from harness.views.figures import BEST, DPI, MEAN, WIDTH, chart, plain, settle_axes

MAX_BANDS = 5  # more would hide each other
BAND = "median, and the middle 80% of seeds"
AXES = {"generations": "Generation", "networks": "Networks played"}
_COLOURS = [*map(colormaps["tab10"], range(10)), "#000000", "#f2c200", "#1b3a6b", "#7fdc8f"]
_SMALL_LEGEND: dict[str, Any] = {"fontsize": 9, "handlelength": 2.2, "columnspacing": 1}
_DASHES = ("-", "--", "-.", ":")


def seed_figures(curves: Curves, axis: str) -> dict[str, Figure]:
    figures = {}
    for measure in ("fitness", "score"):
        figure, axes = chart(f"{measure.capitalize()}: {BAND}", measure.capitalize(), AXES[axis])
        for kind, colour in (("best", BEST), ("mean", MEAN)):
            _draw(axes, curves, f"{kind}_{measure}", True, label=kind, color=colour)
        axes.legend(frameon=False)
        settle_axes(axes)
        figures[f"{measure}-across-seeds"] = figure
    return figures


def arm_figures(arms: Sequence[Curves], axis: str, same_fitness: bool) -> dict[str, Figure]:
    banded = len(arms) <= MAX_BANDS
    measures = {"best_score": "Best score"}
    measures |= {"best_fitness": "Best fitness"} if same_fitness else {}
    charts = {
        measure: chart(f"{name}: {BAND if banded else 'median of seeds'}", name, AXES[axis])
        for measure, name in measures.items()
    }
    solved = charts["share_solved"] = chart("Share of seeds solved", "Solved, %", AXES[axis])
    for index, arm in enumerate(arms):
        colour = _COLOURS[index % len(_COLOURS)]
        style: dict[str, Any] = {"label": plain(fill(arm.name, 22)), "color": colour}
        style["linestyle"] = _DASHES[0 if banded else index % len(_DASHES)]
        for measure in measures:
            _draw(charts[measure][1], arm, measure, banded, **style)
        solved[1].step(*arm.solved, where="post", **style)
    for figure, axes in charts.values():
        if axes.lines:
            lines = sum(len(arm.name) // 20 + 1 for arm in arms)
            figure.set_figheight(figure.get_figheight() + 0.09 * lines)
            settle_axes(axes)
            figure.legend(loc="outside lower center", ncols=2, frameon=False, **_SMALL_LEGEND)
    solved[1].set_ylim(-2, 102)
    return {name.replace("_", "-"): figure for name, (figure, _) in charts.items()}


def difference_figure(arms: Sequence[ArmSummary]) -> Figure:
    """A panel a measure, and in it each arm's difference from the first."""
    found = [(arm.name, arm.difference.contrasts) for arm in arms if arm.difference]
    keys = [key for key in MEASURES if any(key in contrasts for _, contrasts in found)]
    lines = sum(len(name) // 18 + 1.3 for name, _ in found)
    figure = Figure((WIDTH, 0.8 + len(keys) * (0.6 + 0.16 * lines)), dpi=DPI, layout="constrained")
    title = f"Difference from {arms[0].name}, with 95% intervals. A filled point is established."
    figure.suptitle(plain(fill(title, 48)), size=11)
    figure.set_label(f"{title} The table of differences has the same numbers.")
    panels = figure.subplots(len(keys) or 1, squeeze=False).ravel()
    for axes, key in zip(panels, keys, strict=False):
        name, unit, scale = MEASURES[key]
        axes.set_xlabel(name.capitalize() + (f", {unit}" if unit == "points" else ""))
        axes.locator_params("x", nbins=5)
        axes.axvline(0, color="#555555", linewidth=1)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_yticks(range(len(found)), [plain(fill(name, 20)) for name, _ in found], size=9)
        axes.set_ylim(len(found) - 0.5, -0.5)
        for row, (_, contrasts) in enumerate(found):
            if each := contrasts.get(key):
                axes.plot([each.low * scale, each.high * scale], [row, row], color=MEAN)
                centre = MEAN if each.established else "white"
                axes.plot(each.value * scale, row, "o", color=MEAN, mfc=centre)
    return figure


def _draw(axes: Axes, curves: Curves, measure: str, banded: bool, **style: Any) -> None:
    if curves.bands:
        low, middle, high = curves.bands[measure]
        if banded:
            axes.fill_between(curves.times, low, high, color=style["color"], alpha=0.15, lw=0)
        axes.plot(curves.times, middle, marker="o" if len(middle) == 1 else "", **style)
