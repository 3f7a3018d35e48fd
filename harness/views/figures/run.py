"""The paper's four figures, for any run."""

from collections.abc import Sequence

from harness.core.network import Network
from harness.core.results import Record
from harness.runs.champion import Champion
from harness.views.figures.style import BEST, MEAN, Picture, Pictures, chart, settle_axes
from harness.views.figures.topology import topology_figure
from harness.views.text.words import number

MAX_SPECIES = 200


def run_figures(records: Sequence[Record], champion: Champion) -> Pictures:
    """Fitness and score, and where the run has them its speciation and its champion's topology."""
    whose = f", seed {champion.origin['seed']}" if "seed" in champion.origin else ""
    figures = Pictures({name: _progress(records, name, whose) for name in ("fitness", "score")})
    if records[0].species:
        figures["speciation"] = _speciation(records, whose)
    if isinstance(champion.policy, Network):
        figures["topology"] = topology_figure(champion.policy, champion.game, whose)
    return figures


def _progress(records: Sequence[Record], measure: str, whose: str) -> Picture:
    title = f"{measure.capitalize()} by generation{whose}"
    best = [getattr(record, f"best_{measure}") for record in records]
    about = f"{title}. The best starts at {number(best[0])} and ends at {number(best[-1])}."
    figure, axes = chart(title, f"{measure.capitalize()} (higher is better)", about=about)
    generations = [record.generation for record in records]
    labels = ("best", "mean") if records[0].population > 1 else ("validation", "training")
    for kind, label, colour in zip(("best", "mean"), labels, (BEST, MEAN), strict=True):
        values = [getattr(record, f"{kind}_{measure}") for record in records]
        style = "o-" if len(values) < 10 else "-"
        axes.plot(generations, values, style, color=colour, label=label, clip_on=False)
    axes.legend()
    settle_axes(axes)
    return figure


def _speciation(records: Sequence[Record], whose: str) -> Picture:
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
