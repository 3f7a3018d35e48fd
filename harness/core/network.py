"""A network as plain data, independent of the optimiser that made it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from harness.core.tape import ACTIVATIONS, AGGREGATIONS, IDENTITY, SUM, Floats, activate

_ACTIVATION_CODES = {name: code for code, name in enumerate(ACTIVATIONS)}
_AGGREGATION_CODES = {name: code for code, name in enumerate(AGGREGATIONS)}


class Node(NamedTuple):
    """Its value is `activation(bias + response * aggregation(its weighted inputs))`."""

    id: int
    bias: float
    response: float = 1.0
    activation: str = "sigmoid"
    aggregation: str = "sum"


class Connection(NamedTuple):
    """A weighted link from one node to another."""

    ends: tuple[int, int]  # its source and its target, by which neat-python knows it
    weight: float
    enabled: bool = True

    @property
    def source(self) -> int:
        source, _ = self.ends
        return source

    @property
    def target(self) -> int:
        _, target = self.ends
        return target

    @property
    def from_input(self) -> bool:
        return self.source < 0


def input_id(index: int) -> int:
    """The id of the node that holds this input, counting inputs from 0."""
    return -1 - index


class Wiring(NamedTuple):
    """The part of a network that can affect its outputs."""

    order: list[int]  # each node after those it depends on, unless recurrent
    incoming: dict[int, list[tuple[int, float]]]  # source and weight
    slots: dict[int, int]  # where each node's value is kept


@dataclass(frozen=True)
class Network:
    """A policy made of neat-python's kind of nodes, whatever optimiser made it.

    Inputs are nodes -1, -2, ... and outputs 0, 1, ..., as in neat-python.
    """

    inputs: int
    outputs: int
    nodes: Sequence[Node]
    connections: Sequence[Connection]
    recurrent: bool = False

    @classmethod
    def blank(cls, inputs: int, outputs: int, recurrent: bool = False) -> "Network":
        """A network with no connections, for trying out a setting before any training."""
        nodes = [Node(node, bias=0.0) for node in range(outputs)]
        return cls(inputs, outputs, nodes, [], recurrent)

    def __call__(self, inputs: Sequence[float]) -> list[float]:
        self.values[: self.inputs] = inputs
        activate(self.tape, self.values)
        outputs: list[float] = self.values[self.inputs :][: self.outputs].tolist()
        return outputs

    def reset(self) -> None:
        """Blanks the memory of a recurrent network."""
        self.values[:] = 0

    @cached_property
    def values(self) -> Floats:
        """Each slot's value after the last call. Compiled engines keep their own."""
        return self.blank_values()

    def as_data(self) -> list[Any]:
        """The compact form in checkpoints and flocks."""
        return [self.inputs, self.outputs, self.nodes, self.connections, self.recurrent]

    @classmethod
    def from_data(cls, data: Sequence[Any]) -> "Network":
        """Reads what `as_data` gave, once that has been through JSON."""
        inputs, outputs, nodes, connections, recurrent = data
        links = [Connection(tuple(ends), weight, enabled) for ends, weight, enabled in connections]
        return cls(inputs, outputs, list(map(Node._make, nodes)), links, recurrent)

    @cached_property
    def wiring(self) -> Wiring:
        incoming: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for (source, target), weight, enabled in self.connections:
            if enabled:
                incoming[target].append((source, weight))
        slots = {input_id(slot): slot for slot in range(self.inputs)}
        slots |= {output: self.inputs + output for output in range(self.outputs)}
        # Depth first from the outputs, which is much faster than neat-python's layering.
        order: list[int] = []
        seen: set[int] = set()
        pending = [(output, False) for output in range(self.outputs)]
        while pending:
            node, sources_done = pending.pop()
            if sources_done:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                slots.setdefault(node, len(slots))
                pending.append((node, True))
                for source, _ in incoming[node]:
                    if source >= 0:
                        pending.append((source, False))
        return Wiring(order, incoming, slots)

    def wiring_problem(self) -> str | None:
        """Why it cannot be played, if it cannot. Those that neat-python breeds always can."""
        ids = {node.id for node in self.nodes}
        if len(ids) < len(self.nodes):
            return "nodes: two have the same id; remove one"
        missing = set(range(self.outputs)) - ids
        if missing:
            return f"nodes: output node {min(missing)} is missing; add it"
        if len({link.ends for link in self.connections}) < len(self.connections):
            return "connections: two join the same nodes; remove one"
        sources = ids | {input_id(index) for index in range(self.inputs)}
        graph = TopologicalSorter[int]()
        for (source, target), _, enabled in self.connections:
            if source not in sources or target not in ids:
                return (
                    f"connections: {source} to {target} must lead from a sensor "
                    f"(-1 to -{self.inputs}) or a listed node, to a listed node"
                )
            if enabled and source >= 0 and not self.recurrent:
                graph.add(target, source)
        try:
            graph.prepare()
        except CycleError as error:
            _, cycle = error.args
            return (
                f"connections: nodes {cycle} form a cycle, which needs "
                '"recurrent": true in a champion, or feed_forward = False in an INI'
            )
        return None

    @property
    def hidden_nodes(self) -> int:
        """How many there are that can affect an output."""
        return len(self.wiring.order) - self.outputs

    @property
    def live_connections(self) -> int:
        """How many there are that can affect an output."""
        return sum(len(self.wiring.incoming[node]) for node in self.wiring.order)

    def pruned(self) -> "Network":
        """The same policy, with only the nodes and connections that can affect an output."""
        live = self.wiring.slots
        nodes = [node for node in self.nodes if node.id in live]
        links = [link for link in self.connections if link.enabled and link.target in live]
        return Network(self.inputs, self.outputs, nodes, links, self.recurrent)

    @property
    def work(self) -> int:
        """What a frame costs, in connections. A median compares every pair of its inputs."""
        medians = {node.id for node in self.nodes if node.aggregation == "median"}
        total = 0
        for node in self.wiring.order:
            links = len(self.wiring.incoming[node])
            total += 1 + (links**2 if node in medians else links)
        return total

    def blank_values(self) -> Floats:
        """A new array with room for the value of every slot on the tape."""
        return np.zeros(len(self.wiring.slots) * (2 if self.recurrent else 1))

    @cached_property
    def tape(self) -> Floats:
        """The network as one flat array, which `tape.py` describes and runs."""
        order, incoming, slots = self.wiring
        genes = {node.id: node for node in self.nodes}
        # Recurrent nodes all read last frame's values, so they write to spare slots, and copying
        # nodes at the end of the tape move those into place.
        spare = len(slots) if self.recurrent else 0
        tape: list[float] = []
        copies: list[float] = []
        for node in order:
            links = incoming[node]
            slot = slots[node]
            if self.recurrent:
                if not links:
                    continue  # neat-python leaves such a node at 0
                copies += (slot, IDENTITY, SUM, 0, 1, 1, slot + spare, 1)
            _, bias, response, activation, aggregation = genes[node]
            tape += (slot + spare, _ACTIVATION_CODES[activation], _AGGREGATION_CODES[aggregation])
            tape += (bias, response, len(links))
            for source, weight in links:
                tape += (slots[source], weight)
        return np.array(tape + copies, np.float64)
