"""Networks, as the data from which network.js draws them."""

from typing import Any

from harness.core.game import Game
from harness.core.network import Network
from harness.core.rule import rule_sentences
from harness.optional.page.descent_text import node_names
from harness.views.layout import Layout, Point, lay_out, weight_text
from harness.views.text.node_functions import how_nodes_compute, node_lines
from harness.views.text.words import counted

GRID = 1000  # places are stored in thousandths of the diagram


class Diagrams:
    """Collects each network once. Those that differ only in their numbers share a shape."""

    def __init__(self) -> None:
        self.shapes: list[dict[str, Any]] = []
        self.networks: list[dict[str, Any]] = []
        self._shape_numbers: dict[object, int] = {}
        self._network_numbers: dict[int, int] = {}  # by the network's key

    def number_of(self, key: int, policy: object, game: Game) -> int | None:
        """The policy's place among the `networks`, or None if it is not a network."""
        if not isinstance(policy, Network):
            return None
        if key not in self._network_numbers:
            self._network_numbers[key] = len(self.networks)
            self.networks.append(self._network(policy, game))
        return self._network_numbers[key]

    def as_data(self) -> dict[str, Any]:
        return {"grid": GRID, "shapes": self.shapes, "networks": self.networks}

    def _network(self, network: Network, game: Game) -> dict[str, Any]:
        layout = lay_out(network)
        links = network.connections
        shape = tuple(layout.paths)
        if shape not in self._shape_numbers:
            self._shape_numbers[shape] = len(self.shapes)
            self.shapes.append(_shape(network, game, layout))
        return {
            "shape": self._shape_numbers[shape],
            "nodes": {node.id: node_lines(node) for node in network.nodes},
            "weights": [float(f"{link.weight:.2g}") for link in links],
            "labels": [weight_text(link, layout) for link in links] if layout.weights else [],
            "rule": " ".join(rule_sentences(game, network)),
            "key": "; ".join(how_nodes_compute(network)),
        }


def _shape(network: Network, game: Game, layout: Layout) -> dict[str, Any]:
    names = node_names(game)
    hidden = counted(network.hidden_nodes, "hidden node")
    return {
        "size": f"{hidden} and {counted(len(layout.paths), 'connection')}",
        "layers": layout.layers,
        "rows": layout.rows,
        "nodes": [[node, names.get(node), *_on_grid(at)] for node, at in layout.nodes.items()],
        "links": [[*ends, [*map(_on_grid, path)]] for ends, path in layout.paths.items()],
    }


def _on_grid(point: Point) -> tuple[int, int]:
    x, y = point
    return round(GRID * x), round(GRID * y)
