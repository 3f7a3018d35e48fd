"""One step in a champion's line of descent, in words."""

from collections.abc import Mapping, Sequence

from harness.core.game import Game
from harness.core.network import Connection, Network, input_id
from harness.runs.pedigree import Ancestor
from harness.views.text.node_functions import short
from harness.views.text.words import capitalised, counted, listed

MAX_NAMED = 3  # connections
NODE_VALUES = {  # with their plurals
    "bias": "biases",
    "response": "responses",
    "activation": "activations",
    "aggregation": "aggregations",
}
Names = Mapping[int, str]


def node_names(game: Game) -> dict[int, str]:
    """The names of the sensors and the outputs, by their nodes' ids."""
    sensors = {input_id(index): label for index, label in enumerate(game.inputs.labels)}
    return sensors | dict(enumerate(game.output_names))


def step_sentences(child: Ancestor, game: Game) -> list[str]:
    """What that did to its fitness, where it came from, and how it differs from its parent."""
    parent = child.parent
    if not parent:
        return [f"Fitness {child.fitness:.5g}.", "The line begins here."]
    assert parent.network
    assert child.network
    origin = "That parent was drawn twice, so it has no other."
    if child.mate_fitness is not None:
        origin = f"The other parent drawn for it had a fitness of {child.mate_fitness:.5g}."
    changes = _changes(parent.network, child.network, node_names(game))
    return [_effect(parent.fitness, child.fitness), *changes, origin]


def _effect(before: float, after: float) -> str:
    if after == before:
        return f"Fitness stayed at {after:.5g}."
    return f"Fitness {'rose' if after > before else 'fell'} from {before:.5g} to {after:.5g}."


def _changes(parent: Network, child: Network, names: Names) -> list[str]:
    parts = {
        "added": _lacking(parent, child, names),
        "removed": _lacking(child, parent, names),
        "changed": _changed_values(parent, child, names),
    }
    sentences = [f"{capitalised(verb)} {listed(what)}." for verb, what in parts.items() if what]
    return sentences or ["Nothing that has an effect changed."]


def _lacking(network: Network, other: Network, names: Names) -> list[str]:
    """What only the other has."""
    nodes = {node.id for node in other.nodes} - {node.id for node in network.nodes}
    known = {link.ends for link in network.connections}
    links = [link for link in other.connections if link.ends not in known]
    parts = [counted(len(nodes), "hidden node")] if nodes else []
    if links:
        parts.append(counted(len(links), "connection") + _which(links, names))
    return parts


def _which(links: Sequence[Connection], names: Names) -> str:
    if len(links) > MAX_NAMED:
        return ""
    return f" ({', '.join(_link_name(link, names) for link in links)})"


def _link_name(link: Connection, names: Names) -> str:
    return " → ".join(_node_name(node, names) for node in link.ends)


def _node_name(node: int, names: Names) -> str:
    return names.get(node, f"node {node}")


def _changed_values(parent: Network, child: Network, names: Names) -> list[str]:
    parts = []
    weights = {link.ends: link.weight for link in parent.connections}
    moved = [
        link for link in child.connections if weights.get(link.ends, link.weight) != link.weight
    ]
    if moved:
        link = max(moved, key=lambda link: abs(link.weight - weights[link.ends]))
        most = "most of all " if len(moved) > 1 else ""
        shift = _shift(weights[link.ends], link.weight)
        parts.append(f"{counted(len(moved), 'weight')} ({most}{_link_name(link, names)}, {shift})")
    before = {node.id: node for node in parent.nodes}
    pairs = [(before[node.id], node) for node in child.nodes if node.id in before]
    for name, plural in NODE_VALUES.items():
        values = [(new.id, getattr(old, name), getattr(new, name)) for old, new in pairs]
        changed = [(node, old, new) for node, old, new in values if old != new]
        if len(changed) == 1:
            [(node, old, new)] = changed
            parts.append(f"the {name} of {_node_name(node, names)} ({_shift(old, new)})")
        elif changed:
            parts.append(f"{len(changed)} {plural}")
    return parts


def _shift(old: float | str, new: float | str) -> str:
    old, new = (value if isinstance(value, str) else short(value) for value in (old, new))
    return f"from {old} to {new}"
