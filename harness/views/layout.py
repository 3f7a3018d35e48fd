"""Where each node of a network goes in a diagram."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from harness.core.network import Connection, Network, input_id

POSITIVE = "#2b8cbe"
NEGATIVE = "#e8743b"


def node_positions(
    network: Network, nodes: Iterable[int], links: Sequence[Connection]
) -> dict[int, tuple[float, float]]:
    """x and y from 0 to 1: sensors on the left, outputs on the right, the rest by their depth.

    Only the hidden nodes that are among `nodes` get a place, and only `links` decide their depth.
    """
    depths = _depths([node for node in nodes if node >= network.outputs], links, network.recurrent)
    last = max(depths.values(), default=0) + 1
    columns: dict[int, list[int]] = defaultdict(list)
    columns[0] = [input_id(index) for index in range(network.inputs)]
    columns[last] = list(range(network.outputs))
    for node in sorted(depths):
        columns[depths[node]].append(node)
    positions = {}
    for depth, column in columns.items():
        shift = 0.0
        if 0 < depth < last:  # or a connection that skips this column would run through its node
            shift = 0.2 if depth % 2 else -0.2
        for row, node in enumerate(column):
            positions[node] = (depth / last, (row + 0.5 + shift) / len(column))
    return positions


def _depths(hidden: Sequence[int], links: Sequence[Connection], recurrent: bool) -> dict[int, int]:
    """From 1, with each node deeper than the hidden ones that feed it."""
    depths = dict.fromkeys(hidden, 1)
    inner = [link.ends for link in links if link.source in depths and link.target in depths]
    if recurrent:  # any order without cycles will do
        inner = [(source, target) for source, target in inner if source < target]
    for _ in hidden:
        too_early = [
            (source, target) for source, target in inner if depths[target] <= depths[source]
        ]
        if not too_early:
            break
        for source, target in too_early:
            depths[target] = max(depths[target], depths[source] + 1)
    return depths
