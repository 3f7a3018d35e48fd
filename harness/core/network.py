"""A network as plain data, independent of the optimiser that made it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from harness.core.tape import ACTIVATIONS, AGGREGATIONS, IDENTITY, SUM, Floats, activate

_ACTIVATION_CODES = {name: code for code, name in enumerate(ACTIVATIONS)}
_AGGREGATION_CODES = {name: code for code, name in enumerate(AGGREGATIONS)}


# Plain tuples, because training makes and saves millions of them.
Node = tuple[int, float, float, str, str]  # id, bias, response, activation, aggregation
Connection = tuple[tuple[int, int], float, bool]  # (source, target), weight, enabled


class Wiring(NamedTuple):
    """The part of a network that can affect its outputs."""

    order: list[int]  # each node after those it depends on, unless recurrent
    incoming: dict[int, list[tuple[int, float]]]  # source and weight
    slots: dict[int, int]  # where each node's value is kept


@dataclass(frozen=True)
class Network:
    """Inputs are nodes -1, -2, ... and outputs 0, 1, ..., as in neat-python."""

    inputs: int
    outputs: int
    nodes: Sequence[Node]
    connections: Sequence[Connection]
    recurrent: bool = False

    @classmethod
    def blank(cls, inputs: int, outputs: int, recurrent: bool = False) -> "Network":
        """With no connections, for trying out a setting before any training."""
        nodes = [(node, 0.0, 1.0, "sigmoid", "sum") for node in range(outputs)]
        return cls(inputs, outputs, nodes, [], recurrent)

    def __call__(self, inputs: Sequence[float]) -> list[float]:
        self.values[: self.inputs] = inputs
        activate(self.tape, self.values)
        outputs: list[float] = self.values[self.inputs :][: self.outputs].tolist()
        return outputs

    def reset(self) -> None:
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
        inputs, outputs, nodes, connections, recurrent = data
        connections = [(tuple(ends), weight, enabled) for ends, weight, enabled in connections]
        return cls(inputs, outputs, list(map(tuple, nodes)), connections, recurrent)

    @cached_property
    def wiring(self) -> Wiring:
        incoming: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for (source, target), weight, enabled in self.connections:
            if enabled:
                incoming[target].append((source, weight))
        slots = {-1 - slot: slot for slot in range(self.inputs)}
        slots |= {output: self.inputs + output for output in range(self.outputs)}
        # Depth first from the outputs, which is much faster than neat-python's layering.
        order, seen = [], set()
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

    @property
    def hidden_nodes(self) -> int:
        return len(self.wiring.order) - self.outputs

    @property
    def live_connections(self) -> int:
        return sum(len(self.wiring.incoming[node]) for node in self.wiring.order)

    @property
    def work(self) -> int:
        """What a frame costs, in connections. A median compares every pair of its inputs."""
        order, incoming, _ = self.wiring
        medians = {node[0] for node in self.nodes if node[4] == "median"}
        return sum(len(incoming[node]) ** (1 + (node in medians)) + 1 for node in order)

    def blank_values(self) -> Floats:
        return np.zeros(len(self.wiring.slots) * (2 if self.recurrent else 1))

    @cached_property
    def tape(self) -> Floats:
        order, incoming, slots = self.wiring
        genes = {node[0]: node for node in self.nodes}
        # Recurrent nodes all read last frame's values, so they write to spare slots, and copying
        # nodes at the end of the tape move those into place.
        spare = len(slots) if self.recurrent else 0
        tape: list[float] = []
        copies: list[float] = []
        for node in order:
            links, slot = incoming[node], slots[node]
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
