"""Where each node of a network goes in a diagram."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from harness.core.network import Network

POSITIVE, NEGATIVE = "#2b8cbe", "#e8743b"


def node_positions(
    network: Network, hidden: Iterable[int], edges: Sequence[tuple[int, int]]
) -> dict[int, tuple[float, float]]:
    """x and y from 0 to 1: sensors on the left, outputs on the right, the rest by their depth."""
    depths = dict.fromkeys((node for node in hidden if node >= network.outputs), 1)
    inner = [(a, b) for a, b in edges if a in depths and b in depths]
    if network.recurrent:
        inner = [(a, b) for a, b in inner if a < b]  # any order without cycles will do
    for _ in depths:
        late = [(a, b) for a, b in inner if depths[b] <= depths[a]]
        if not late:
            break
        for source, target in late:
            depths[target] = max(depths[target], depths[source] + 1)

    last = max(depths.values(), default=0) + 1
    columns: dict[int, list[int]] = defaultdict(list)
    columns[0], columns[last] = [-1 - i for i in range(network.inputs)], [*range(network.outputs)]
    for node in sorted(depths):
        columns[depths[node]].append(node)
    positions = {}
    for depth, nodes in columns.items():
        # Hidden columns are staggered, or a connection that skips one would run through its node.
        shift = 0.0 if depth in (0, last) else 0.2 if depth % 2 else -0.2
        for row, node in enumerate(nodes):
            positions[node] = (depth / last, (row + 0.5 + shift) / len(nodes))
    return positions
