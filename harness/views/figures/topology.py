"""A diagram of a champion's network."""

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from harness.core.game import Game
from harness.core.network import Connection, Network, input_id
from harness.core.rule import rule_sentences
from harness.views.figures.style import WIDTH, Picture, chart, longest_word, wrapped
from harness.views.layout import NEGATIVE, POSITIVE, Layout, lay_out, weight_text
from harness.views.text.node_functions import how_nodes_compute, node_lines
from harness.views.text.words import counted, listed

LABEL_WIDTH = 14  # characters
LETTERS_AN_INCH = 13
MAX_INCHES = 14
NODE = "#33415c"


def topology_figure(whole: Network, game: Game, whose: str) -> Picture:
    """Draws the part of it that can affect an output. `whose` follows "the champion"."""
    network = whole.pruned()
    layout = lay_out(network)
    size = f"{network.hidden_nodes} hidden nodes and {network.live_connections} connections"
    about = f"A diagram of the champion{whose}: {size}, from {', '.join(game.inputs.labels)}."
    figure, axes = chart(f"The champion{whose}", "", "", about)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.set_axis_off()
    overhang = max(0, longest_word([*game.inputs.labels, *game.output_names]) - LABEL_WIDTH)
    layer_width = 1.25 if layout.weights else 0.4
    width = min(MAX_INCHES, max(WIDTH, 2.3 + layer_width * layout.layers)) + 0.09 * overhang
    key = _key(whole, network, game)
    lines = "\n".join(wrapped(line, int(width * LETTERS_AN_INCH)) for line in key)
    figure.supxlabel(lines, size=9, color="#333333")
    row_height = 0.22 if layout.weights else 0.06
    for_names = max(0.3 * network.inputs, 0.65 * network.outputs)
    height = min(MAX_INCHES, max(1.8, for_names, row_height * layout.rows))
    figure.set_size_inches(width, height + 0.7 + 0.16 * lines.count("\n"))
    _draw_connections(axes, network, layout)
    _draw_nodes(axes, network, game, layout)
    return figure


def _key(whole: Network, network: Network, game: Game) -> list[str]:
    lines = rule_sentences(game, network)
    lines += how_nodes_compute(network)
    lines.append("Blue: positive. Orange: negative. Width: weight.")
    idle = {
        "node": len(whole.nodes) - len(network.nodes),
        "connection": len(whole.connections) - len(network.connections),
    }
    left_out = [counted(count, noun) for noun, count in idle.items() if count]
    if left_out:
        lines.append(f"Not drawn, having no effect: {listed(left_out)}.")
    return lines


def _colour(link: Connection) -> str:
    return POSITIVE if link.weight > 0 else NEGATIVE


def _draw_connections(axes: Axes, network: Network, layout: Layout) -> None:
    links = network.connections
    heaviest = max((abs(link.weight) for link in links), default=0) or 1
    thickest = 4 if layout.weights else 1.5
    collection = LineCollection(
        [layout.paths[link.ends] for link in links],
        colors=[*map(_colour, links)],
        linewidths=[thickest * (0.15 + abs(link.weight) / heaviest) for link in links],
    )
    axes.add_collection(collection)
    if not layout.weights:
        return
    for link in links:
        x, y = layout.weights[link.ends]
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": _colour(link)}
        axes.text(x, y, weight_text(link, layout), ha="center", va="center", size=8, bbox=box)


def _draw_nodes(axes: Axes, network: Network, game: Game, layout: Layout) -> None:
    def write(text: str, node: int, shift: int) -> None:
        side = "right" if shift < 0 else "left"
        place = layout.nodes[node]
        axes.annotate(text, place, (shift, 0), textcoords="offset points", ha=side, va="center")

    xs, ys = zip(*layout.nodes.values(), strict=True)
    axes.scatter(xs, ys, s=160 if layout.weights else 50, c=NODE, zorder=3, clip_on=False)
    for index, label in enumerate(game.inputs.labels):
        write(wrapped(label, LABEL_WIDTH), input_id(index), -10)
    for node in network.nodes:
        lines = node_lines(node)
        if node.id < network.outputs:
            name = wrapped(game.output_names[node.id], LABEL_WIDTH)
            write("\n".join([name, *lines]), node.id, 10)
        elif layout.weights:
            x, y = layout.nodes[node.id]
            style = {"ha": "center", "va": "center", "size": 7.5, "color": "white"}
            box = {"boxstyle": "round,pad=0.25", "facecolor": NODE, "linewidth": 0}
            axes.text(x, y, "\n".join(lines), style, bbox=box, zorder=4)
