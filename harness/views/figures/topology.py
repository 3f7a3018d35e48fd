"""A diagram of a champion's network."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from harness.core.game import Game
from harness.core.network import Connection, Network, input_id
from harness.views.figures.style import chart, longest_word, wrapped
from harness.views.layout import NEGATIVE, POSITIVE, node_positions

MAX_LABELS = 16  # of weights, or of nodes
LABEL_WIDTH = 14  # characters
SPOTS = (0.4, 0.25, 0.55, 0.7, 0.15, 0.85)  # for a weight along its connection, the preferred first
LIVE = "#33415c"
DEAD = "#c8ccd4"
KEY = "Blue: positive. Orange: negative. Width: weight.\nFaint: disabled, or leads nowhere."
Places = Mapping[int, tuple[float, float]]


def topology_figure(network: Network, game: Game, whose: str) -> Figure:
    """`whose` follows "the champion" in its title."""
    size = f"{network.hidden_nodes} hidden nodes and {network.live_connections} connections"
    about = f"A diagram of the champion{whose}: {size}, from {', '.join(game.labels)}."
    figure, axes = chart(f"The champion{whose}", "", "", about)
    axes.set(xlim=(-0.03, 1.03), ylim=(1.02, -0.02))
    axes.set_axis_off()
    if len(network.nodes) > MAX_LABELS:  # what leads nowhere would bury the rest
        network = _without_dead_ends(network)
    places = node_positions(network, [node.id for node in network.nodes], network.connections)
    tallest = max(Counter(x for x, _ in places.values()).values())
    figure.set_figheight(max(3.6, 1 + 0.4 * network.inputs, min(12, 0.15 * tallest)))
    overhang = max(0, longest_word(game.labels) - LABEL_WIDTH)
    figure.set_figwidth(figure.get_figwidth() + 0.09 * overhang)
    is_labelled = network.live_connections <= MAX_LABELS
    if is_labelled:
        _draw_weights(axes, network, places)
    _draw_connections(axes, network, places)
    _draw_nodes(axes, network, game, places, is_labelled)
    figure.supxlabel(KEY, size=9, color="#555555")
    return figure


def _without_dead_ends(network: Network) -> Network:
    live = network.wiring.slots
    nodes = [node for node in network.nodes if node.id in live]
    links = [link for link in network.connections if link.source in live and link.target in live]
    return replace(network, nodes=nodes, connections=links)


def _is_active(link: Connection, network: Network) -> bool:
    return link.enabled and link.target in network.wiring.slots


def _colour(link: Connection) -> str:
    return POSITIVE if link.weight > 0 else NEGATIVE


def _draw_connections(axes: Axes, network: Network, places: Places) -> None:
    links = network.connections
    heaviest = max((abs(link.weight) for link in links), default=0) or 1
    thickest = 5 if len(links) < 200 else 1.5
    collection = LineCollection(
        [_path(link, places) for link in links],
        colors=[
            to_rgba(_colour(link), 0.9 if _is_active(link, network) else 0.2) for link in links
        ],
        linewidths=[thickest * (0.1 + abs(link.weight) / heaviest) for link in links],
        linestyles=["solid" if link.enabled else "dashed" for link in links],
    )
    axes.add_collection(collection)


def _path(link: Connection, places: Places) -> list[tuple[float, float]]:
    """A straight line, or a small loop above a node that feeds itself."""
    x, y = places[link.source]
    loop = [(x - 0.03, y - 0.09), (x + 0.03, y - 0.09)] if link.source == link.target else []
    return [(x, y), *loop, places[link.target]]


def _draw_weights(axes: Axes, network: Network, places: Places) -> None:
    """Puts each active weight at the spot on its connection that is clearest of all else."""
    taken = list(places.values())

    def clearance(spot: tuple[float, float]) -> float:
        x, y = spot
        return min(1, *(max(abs(x - a) / 0.2, abs(y - b) / 0.07) for a, b in taken))

    for link in network.connections:
        if not _is_active(link, network):
            continue
        x1, y1 = places[link.source]
        x2, y2 = places[link.target]
        lift = 0.1 if link.source == link.target else 0.0
        spots = [(x1 + along * (x2 - x1), y1 + along * (y2 - y1) - lift) for along in SPOTS]
        x, y = max(spots, key=clearance)
        taken.append((x, y))
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": _colour(link)}
        axes.text(x, y, f"{link.weight:.2f}", ha="center", va="center", size=9, bbox=box)


def _draw_nodes(
    axes: Axes, network: Network, game: Game, places: Places, is_labelled: bool
) -> None:
    live = network.wiring.slots
    xs, ys = zip(*places.values(), strict=True)
    shades = [LIVE if node in live else DEAD for node in places]
    axes.scatter(xs, ys, s=200 if is_labelled else 50, c=shades, zorder=3, clip_on=False)
    for index, label in enumerate(game.labels):
        _, y = places[input_id(index)]
        axes.text(-0.07, y, wrapped(label, LABEL_WIDTH), ha="right", va="center")
    for node in network.nodes:
        x, y = places[node.id]
        bias = f"bias {node.bias:.2f}"
        if node.id < network.outputs:
            axes.text(x + 0.07, y, f"{game.output_names[node.id]}\n{bias}", va="center")
        elif node.id in live and is_labelled:
            axes.text(x, y + 0.07, bias, ha="center", size=9)
