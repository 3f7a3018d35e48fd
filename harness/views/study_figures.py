"""Figures across seeds and arms."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.studies.curves import Curves
from harness.views.figures import BEST, MEAN, chart, plain

MAX_LEGEND = 10  # as many as there are colours
BAND = "median, and the middle 80% of seeds"


def seed_figures(curves: Curves) -> dict[str, Figure]:
    figures = {}
    for measure in ("fitness", "score"):
        figure, axes = chart(f"{measure.capitalize()}: {BAND}", measure.capitalize())
        for kind, colour in (("best", BEST), ("mean", MEAN)):
            _draw(axes, curves, f"{kind}_{measure}", kind, colour)
        axes.legend(frameon=False)
        figures[f"{measure}-across-seeds"] = figure
    return figures


def arm_figures(arms: Sequence[Curves], same_fitness: bool) -> dict[str, Figure]:
    measures = {"best_score": "Best score"} | (
        {"best_fitness": "Best fitness"} if same_fitness else {}
    )
    charts = {measure: chart(f"{name}: {BAND}", name) for measure, name in measures.items()}
    solved = charts["share_solved"] = chart("Share of seeds solved", "Solved, %")
    solved[1].set_ylim(-2, 102)
    for index, arm in enumerate(arms):
        for measure in measures:
            _draw(charts[measure][1], arm, measure, arm.name, f"C{index}")
        solved[1].step(*arm.solved, where="post", color=f"C{index}", label=plain(arm.name))
    for figure, axes in charts.values():
        if axes.lines and len(arms) <= MAX_LEGEND:
            figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return {name.replace("_", "-"): figure for name, (figure, _) in charts.items()}


def _draw(axes: Axes, curves: Curves, measure: str, label: str, colour: str) -> None:
    if curves.bands:
        low, middle, high = curves.bands[measure]
        axes.fill_between(curves.times, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.plot(curves.times, middle, color=colour, label=plain(label))
