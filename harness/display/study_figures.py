"""Figures across seeds and arms."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.display.figures import BEST, MEAN, chart, plain
from harness.runs.history import read_history
from harness.studies.study import ArmRecord, StudyRecord

MAX_POINTS = 500
MAX_LEGEND = 10  # as many as there are colours
BAND = "median, and the middle 80% of seeds"


def seed_figures(folder: Path, study: StudyRecord) -> dict[str, Figure]:
    curves, figures = _Curves(folder, study.arms[0]), {}
    for measure in ("fitness", "score"):
        figure, axes = chart(f"{measure.capitalize()}: {BAND}", measure.capitalize())
        for kind, colour in (("best", BEST), ("mean", MEAN)):
            curves.draw(axes, f"{kind}_{measure}", kind, colour)
        axes.legend(frameon=False)
        figures[f"{measure}-across-seeds"] = figure
    return figures


def arm_figures(folder: Path, study: StudyRecord, same_fitness: bool) -> dict[str, Figure]:
    measures = {"best_score": "Best score"} | (
        {"best_fitness": "Best fitness"} if same_fitness else {}
    )
    charts = {measure: chart(f"{name}: {BAND}", name) for measure, name in measures.items()}
    solved = charts["share_solved"] = chart("Share of seeds solved", "Solved, %")
    solved[1].set_ylim(-2, 102)
    for index, arm in enumerate(study.arms):
        curves, colour = _Curves(folder, arm), f"C{index}"
        for measure in measures:
            curves.draw(charts[measure][1], measure, arm.name, colour)
        times = sorted(run.solved_generation for run in arm.findings if run.solved_generation)
        shares = 100 * np.array([*range(len(times) + 1), len(times)]) / arm.seeds
        steps = [0, *times, arm.generations]
        solved[1].step(steps, shares, where="post", color=colour, label=plain(arm.name))
    for figure, axes in charts.values():
        if axes.lines and len(study.arms) <= MAX_LEGEND:
            figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return {name.replace("_", "-"): figure for name, (figure, _) in charts.items()}


class _Curves:
    MEASURES = ("best_fitness", "mean_fitness", "best_score", "mean_score")

    def __init__(self, folder: Path, arm: ArmRecord) -> None:
        runs = [finding for finding in arm.findings if not finding.error]
        longest = max((run.generations or 1 for run in runs), default=1)
        self.generations = np.unique(np.linspace(1, longest, MAX_POINTS).round().astype(int))
        self.values = np.empty((len(runs), len(self.MEASURES), len(self.generations)), np.float32)
        for row, run in zip(self.values, runs, strict=True):
            records = read_history(arm.run_folder(folder, run.seed))
            # A run that ended early keeps its last value, or the band would show only the others.
            picked = [records[min(at, len(records)) - 1] for at in self.generations]
            row[:] = [[getattr(record, name) for record in picked] for name in self.MEASURES]

    def draw(self, axes: Axes, measure: str, label: str, colour: str) -> None:
        if len(self.values):
            values = self.values[:, self.MEASURES.index(measure)]
            low, middle, high = np.percentile(values, [10, 50, 90], axis=0)
            axes.fill_between(self.generations, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.plot(self.generations, middle, color=colour, label=plain(label))
