"""Where each node, connection and weight of a network goes in a diagram.

Nodes stand in columns. A connection has a place of its own in every column that it crosses, so
that it never runs through a node. Weights have columns of their own in between.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from harness.core.network import Connection, Network, input_id
from harness.views.text.node_functions import short

POSITIVE = "#2b8cbe"
NEGATIVE = "#e8743b"
MAX_WEIGHTS = 16  # that are given as numbers
# With their labels, these take the room of so many connections.
NODE_ROWS = 3
SENSOR_ROWS = 2

Point = tuple[float, float]
Ends = tuple[int, int]
# What has a place in a column: a node by its id, or a connection by its ends and that column.
Item = int | tuple[Ends, int]


class Layout(NamedTuple):
    """x and y run from 0 to 1. Sensors are on the left, and outputs on the right."""

    nodes: dict[int, Point]
    paths: dict[Ends, list[Point]]
    weights: dict[Ends, Point]  # empty where there are too many to write
    layers: int  # steps from the sensors to the outputs
    rows: int  # of the fullest column, each of which holds one connection


def lay_out(network: Network, with_weights: bool = True) -> Layout:
    """Places a network that has been `pruned`."""
    links = tuple(link.ends for link in network.connections)
    hidden = tuple(node for node in network.wiring.order if node >= network.outputs)
    with_weights = with_weights and len(links) <= MAX_WEIGHTS
    return _layout(network.inputs, network.outputs, hidden, links, with_weights)


@lru_cache(256)  # a run's networks differ in their weights more often than in their shape
def _layout(
    inputs: int, outputs: int, hidden: Sequence[int], links: Sequence[Ends], with_weights: bool
) -> Layout:
    depths = _depths(inputs, outputs, hidden, links)
    layers = depths[0]
    step = 2 if with_weights else 1
    column_of = {node: step * depth for node, depth in depths.items()}
    columns: list[list[Item]] = [[] for _ in range(step * layers + 1)]
    for node, column in column_of.items():
        columns[column].append(node)
    routes: dict[Ends, list[Item]] = {}
    for ends in links:
        source, target = ends
        crossed = _crossed(column_of[source], column_of[target])
        routes[ends] = [source, *((ends, column) for column in crossed), target]
        for column in crossed:
            columns[column].append((ends, column))
    rows = max(sum(map(_rows, column)) for column in columns)
    places = _places(columns, list(routes.values()), rows)
    return Layout(
        nodes={node: places[node] for node in depths},
        paths={ends: [places[item] for item in route] for ends, route in routes.items()},
        weights={ends: places[route[1]] for ends, route in routes.items() if with_weights},
        layers=layers,
        rows=rows,
    )


def _depths(
    inputs: int, outputs: int, hidden: Sequence[int], links: Sequence[Ends]
) -> dict[int, int]:
    """Each node is deeper than those that feed it, unless by a loop. `hidden` is in that order."""
    sources = defaultdict(list)
    for source, target in links:
        sources[target].append(source)
    depths = {input_id(index): 0 for index in range(inputs)}
    for node in hidden:
        depths[node] = 1 + max((depths.get(source, 0) for source in sources[node]), default=0)
    return depths | dict.fromkeys(range(outputs), 1 + max(depths.values(), default=0))


def _crossed(start: int, end: int) -> range:
    """The columns between two. A connection within one column goes out to the one before."""
    if start == end:
        return range(start - 1, start)
    step = 1 if start < end else -1
    return range(start + step, end, step)


def _places(
    columns: Sequence[list[Item]], routes: Sequence[Sequence[Item]], rows: int
) -> dict[Item, Point]:
    """Fills the columns from the left. To keep lines straight, each item is near what it joins."""
    neighbours = defaultdict(list)
    for route in routes:
        for one, other in pairwise(route):
            neighbours[one].append(other)
            neighbours[other].append(one)
    places: dict[Item, Point] = {}

    def pull(item: Item) -> float:
        heights = [places[other][1] for other in neighbours[item] if other in places]
        return sum(heights) / len(heights) if heights else 0.5

    last = len(columns) - 1
    for index, column in enumerate(columns):
        if 0 < index < last:
            column.sort(key=pull)
            wanted = [*map(pull, column)]
        else:
            wanted = [(row + 0.5) / len(column) for row in range(len(column))]
        sizes = [_rows(item) / rows for item in column]
        for item, y in zip(column, _spread(wanted, sizes), strict=True):
            places[item] = (index / last, y)
    return places


def _spread(wanted: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """Heights from 0 to 1 that are near those wanted, with room for each item's size."""
    packed = [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]
    slack = 1 - sum(sizes)
    shifts = [min(slack, max(0, y - tight)) for y, tight in zip(wanted, packed, strict=True)]
    # No item may be shifted less than the one above it. Each gives way by half.
    pushed_down = accumulate(shifts, max)
    pushed_up = reversed([*accumulate(reversed(shifts), min)])
    return [y + (a + b) / 2 for y, a, b in zip(packed, pushed_down, pushed_up, strict=True)]


def _rows(item: Item) -> int:
    if not isinstance(item, int):
        return 1
    return SENSOR_ROWS if item < 0 else NODE_ROWS


def weight_text(link: Connection, layout: Layout) -> str:
    """A connection's weight. One that does not run from left to right says so."""
    if link.source == link.target:
        return f"↺ {short(link.weight)}"
    (x1, y1), *_, (x2, y2) = layout.paths[link.ends]
    if x1 == x2:
        return f"{'↓' if y1 < y2 else '↑'} {short(link.weight)}"
    return short(link.weight) if x1 < x2 else f"← {short(link.weight)}"
