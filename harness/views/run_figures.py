"""The paper's four figures, for any run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from harness.config.champion import Champion
from harness.core.game import Game
from harness.core.network import Network
from harness.core.results import Record
from harness.views.figures import BEST, MEAN, chart, longest_word, settle_axes, wrapped
from harness.views.layout import NEGATIVE, POSITIVE, node_positions
from harness.views.table import number

MAX_LABELS = 16
LABEL_WIDTH = 14  # characters
SPOTS = (0.4, 0.25, 0.55, 0.7, 0.15, 0.85)  # along a connection, the preferred first
MAX_SPECIES = 200


def run_figures(records: Sequence[Record], champion: Champion) -> dict[str, Figure]:
    whose = f", seed {champion.origin['seed']}" if "seed" in champion.origin else ""
    figures = {name: _progress(records, name, whose) for name in ("fitness", "score")}
    if records[0].species:
        figures["speciation"] = _speciation(records, whose)
    if isinstance(champion.policy, Network):
        figures["topology"] = _topology(champion.policy, champion.game, whose)
    return figures


def _progress(records: Sequence[Record], measure: str, whose: str) -> Figure:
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


def _speciation(records: Sequence[Record], whose: str) -> Figure:
    title, most = f"Species{whose}: one colour each", max(record.species for record in records)
    figure, axes = chart(title, "Genomes", about=f"{title}. There are at most {most} at a time.")
    bands: dict[int, list[int]] = {}
    for index, record in enumerate(records):
        for key, size in record.species_members.items():
            if key % MAX_SPECIES not in bands:  # far-apart species share a band, to bound the work
                bands[key % MAX_SPECIES] = [0] * (len(records) + 1)
            bands[key % MAX_SPECIES][index] += size
    edges = [generation + 0.5 for generation in range(len(records) + 1)]
    axes.stackplot(edges, *bands.values(), alpha=0.85, step="post")
    return figure


def _topology(network: Network, game: Game, whose: str) -> Figure:
    size = f"{network.hidden_nodes} hidden nodes and {network.live_connections} connections"
    about = f"A diagram of the champion{whose}: {size}, from {', '.join(game.labels)}."
    figure, axes = chart(f"The champion{whose}", "", "", about)
    axes.set(xlim=(-0.03, 1.03), ylim=(1.02, -0.02))
    axes.set_axis_off()
    live = set(network.wiring.slots)
    if len(network.nodes) > MAX_LABELS:  # what leads nowhere would bury the rest
        links = [each for each in network.connections if {*each[0]} <= live]
        nodes = [each for each in network.nodes if each[0] in live]
        network = replace(network, nodes=nodes, connections=links)
    edges = [ends for ends, _, _ in network.connections]
    places = node_positions(network, [node[0] for node in network.nodes], edges)
    tallest = max(Counter(x for x, _ in places.values()).values())
    figure.set_figheight(max(3.6, 1 + 0.4 * network.inputs, min(12, 0.15 * tallest)))
    overhang = max(0, longest_word(game.labels) - LABEL_WIDTH)
    figure.set_figwidth(figure.get_figwidth() + 0.09 * overhang)
    heaviest = max((abs(weight) for _, weight, _ in network.connections), default=0) or 1
    labelled = network.live_connections <= MAX_LABELS
    taken = [*places.values()]  # where a weight's label would cover something
    thickest = 5 if len(edges) < 200 else 1.5

    def clearance(at: tuple[float, float]) -> float:
        return min(1, *(max(abs(at[0] - a) / 0.2, abs(at[1] - b) / 0.07) for a, b in taken))

    lines, colours, widths, styles = [], [], [], []
    for (source, target), weight, enabled in network.connections:
        (x1, y1), (x2, y2) = places[source], places[target]
        active, colour = enabled and target in live, POSITIVE if weight > 0 else NEGATIVE
        loop = [(x1 - 0.03, y1 - 0.09), (x1 + 0.03, y1 - 0.09)] if source == target else []
        lines.append([(x1, y1), *loop, (x2, y2)])
        colours.append(to_rgba(colour, 0.9 if active else 0.2))
        widths.append(thickest * (0.1 + abs(weight) / heaviest))
        styles.append("solid" if enabled else "dashed")
        if active and labelled:
            box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": colour}
            along = [(x1 + t * (x2 - x1), y1 + t * (y2 - y1) - 0.1 * bool(loop)) for t in SPOTS]
            x, y = max(along, key=clearance)
            taken.append((x, y))
            axes.text(x, y, f"{weight:.2f}", ha="center", va="center", size=9, bbox=box)
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=widths, linestyles=styles))

    shades = ["#33415c" if node in live else "#c8ccd4" for node in places]
    xs, ys = zip(*places.values(), strict=True)
    axes.scatter(xs, ys, s=200 if labelled else 50, c=shades, zorder=3, clip_on=False)
    for index, name in enumerate(wrapped(label, LABEL_WIDTH) for label in game.labels):
        axes.text(-0.07, places[-1 - index][1], name, ha="right", va="center")
    for node, bias, *_ in network.nodes:
        x, y = places[node]
        if node < network.outputs:
            axes.text(x + 0.07, y, f"{game.output_names[node]}\nbias {bias:.2f}", va="center")
        elif node in live and labelled:
            axes.text(x, y + 0.07, f"bias {bias:.2f}", ha="center", size=9)
    key = "Blue: positive. Orange: negative. Width: weight.\nFaint: disabled, or leads nowhere."
    figure.supxlabel(key, size=9, color="#555555")
    return figure
