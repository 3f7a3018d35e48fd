"""The paper's four figures, for any run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.core.history import HistoryRow
from harness.core.network import Network
from harness.runs.champion import Champion
from harness.views.figures.style import BEST, MEAN, Picture, Pictures, chart, settle_axes
from harness.views.figures.topology import topology_figure
from harness.views.text.words import number

MAX_SPECIES = 200


class _Plot(NamedTuple):
    title: str
    measure: str
    columns: Mapping[str, str]  # of the history, by their labels


_EVOLUTION = {
    "fitness": _Plot(
        "Fitness by generation", "Fitness", {"best": "best_fitness", "mean": "mean_fitness"}
    ),
    "score": _Plot("Score by generation", "Score", {"best": "best_score", "mean": "mean_score"}),
}
# Training games score far less, and would look flat on the same axes.
_LEARNING = {
    "fitness": _Plot("Validation", "Score", {"score without random moves": "best_fitness"}),
    "score": _Plot("Training games", "Score", {"score with some random moves": "mean_score"}),
}


def run_figures(
    records: Sequence[HistoryRow], champion: Champion, learns_by_playing: bool = False
) -> Pictures:
    """Fitness and score, and where the run has them its speciation and its champion's topology."""
    whose = f", seed {champion.origin['seed']}" if "seed" in champion.origin else ""
    plots = _LEARNING if learns_by_playing else _EVOLUTION
    figures = Pictures({name: _progress(records, plot, whose) for name, plot in plots.items()})
    if records[0].species:
        figures["speciation"] = _speciation(records, whose)
    if isinstance(champion.policy, Network):
        figures["topology"] = topology_figure(champion.policy, champion.game, whose)
    return figures


def _progress(records: Sequence[HistoryRow], plot: _Plot, whose: str) -> Picture:
    title = plot.title + whose
    curves = {
        label: [getattr(record, column) for record in records]
        for label, column in plot.columns.items()
    }
    label, first = next(iter(curves.items()))
    about = f"{title}. The {label} starts at {number(first[0])} and ends at {number(first[-1])}."
    figure, axes = chart(title, f"{plot.measure} (higher is better)", about=about)
    generations = [record.generation for record in records]
    style = "o-" if len(records) < 10 else "-"
    for (label, values), colour in zip(curves.items(), (BEST, MEAN), strict=False):
        axes.plot(generations, values, style, color=colour, label=label, clip_on=False)
    axes.legend()
    settle_axes(axes)
    return figure


def _speciation(records: Sequence[HistoryRow], whose: str) -> Picture:
    title = f"Species{whose}: one colour each"
    most = max(record.species for record in records)
    figure, axes = chart(title, "Genomes", about=f"{title}. There are at most {most} at a time.")
    bands: dict[int, list[int]] = {}
    for index, record in enumerate(records):
        for key, size in record.species_members.items():
            band = key % MAX_SPECIES  # far-apart species share one, to bound the work
            if band not in bands:
                bands[band] = [0] * (len(records) + 1)
            bands[band][index] += size
    edges = [generation + 0.5 for generation in range(len(records) + 1)]
    axes.stackplot(edges, *bands.values(), alpha=0.85, step="post")
    return figure
