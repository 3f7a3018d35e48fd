"""The JSON that neat-python's `export_network_json` writes, as the keys of a champion."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from harness.errors import InputError
from harness.schema import validate

HOW_TO_EXPORT = """In your own script, with its config, export it as JSON:
    winner = pickle.load(open("winner.pkl", "rb"))
    network = neat.nn.FeedForwardNetwork.create(winner, config)  # if it is a genome
    from neat.export import export_network_json
    export_network_json(network, "winner.json")"""


class _Function(BaseModel):
    name: str
    custom: bool = False


class _Node(BaseModel):
    id: int
    activation: _Function
    aggregation: _Function
    bias: Any
    response: Any = 1.0


class _Topology(BaseModel):
    input_keys: list[int]
    output_keys: list[int]


class _Export(BaseModel):
    topology: _Topology
    nodes: list[_Node]
    connections: list[dict[str, Any]]
    metadata: dict[str, Any] = {}


def is_exported(data: Mapping[str, Any]) -> bool:
    return "network_type" in data or "format_version" in data


def from_exported(data: Mapping[str, Any], path: Path) -> tuple[dict[str, Any], int, int]:
    """Also gives its numbers of inputs and outputs."""
    if str(data.get("format_version")).partition(".")[0] != "1":
        raise InputError(f"{path}: format_version is {data.get('format_version')!r}; we read 1.x")
    if (kind := data.get("network_type")) not in ("feedforward", "recurrent"):
        raise InputError(f"{path}: network_type is {kind!r}; only feedforward and recurrent play")
    export = validate(_Export, data, path)
    inputs, outputs = export.topology.input_keys, export.topology.output_keys
    if (inputs, outputs) != ([*range(-1, -1 - len(inputs), -1)], [*range(len(outputs))]):
        raise InputError(f"{path}: topology: inputs must be -1, -2, ... and outputs 0, 1, ...")
    nodes = []
    for node in (node for node in export.nodes if node.id not in inputs):
        for role, function in (("activation", node.activation), ("aggregation", node.aggregation)):
            if function.custom:
                raise InputError(
                    f"{path}: node {node.id} has the custom {role} {function.name!r}, whose code "
                    "is not in the file; play its genome with harness.Task instead"
                )
        names = {"activation": node.activation.name, "aggregation": node.aggregation.name}
        nodes.append(dict(node) | names)
    # The library leaves out a node that it never computes, whose value stays 0.
    named = outputs + [each.get("from") for each in export.connections if kind == "recurrent"]
    listed = {*inputs, *(node.id for node in export.nodes)}
    unlisted = {each for each in named if isinstance(each, int)} - listed
    nodes += [{"id": node, "bias": 0.0, "activation": "identity"} for node in sorted(unlisted)]
    keys = {key: v for key, v in export.metadata.items() if key in ("game", "sensors", "threshold")}
    keys |= {"nodes": nodes, "connections": export.connections, "recurrent": kind == "recurrent"}
    return keys | {"origin": {"experiment": path.name}}, len(inputs), len(outputs)
