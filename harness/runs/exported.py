"""The JSON that neat-python's `export_network_json` writes, as the keys of a champion."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pydantic import BaseModel

from harness.core.game import Game, Mark
from harness.core.network import input_id
from harness.errors import InputError, abridged
from harness.games import game_data, game_type
from harness.schema import validate

MAX_NAMES = 20  # that a refusal lists


@runtime_checkable
class HasUnguessableKeys(Protocol):
    """A game that must be told more than its sensors, or other things, to play an export."""

    @classmethod
    def unguessable_keys(cls, outputs: int) -> Mapping[str, str]:
        """The keys that a network with so many outputs needs, each with an example."""


@runtime_checkable
class FitsNetworks(Protocol):
    """A game that can choose how to read a network's outputs."""

    def wiring_for(self, outputs: int, activation: str) -> dict[str, Any]:
        """Keys that suit networks with so many outputs and this activation, for any left unset."""


class _NodeFunction(BaseModel):
    name: str
    custom: bool = False


class _ExportedNode(BaseModel):
    id: int
    activation: _NodeFunction
    aggregation: _NodeFunction
    bias: Any
    response: Any = 1.0


class _Topology(BaseModel):
    input_keys: list[int]
    output_keys: list[int]


class _Export(BaseModel):
    topology: _Topology
    nodes: list[_ExportedNode]
    connections: list[dict[str, Any]]
    metadata: dict[str, Any] = {}


def how_to_export(pickled: Path | None = None, checkpoint: Path | None = None) -> str:
    """Lines for the user's own script, which get its winner from one of these files if need be."""
    lines = ["from neat.export import export_network_json"]
    if pickled:
        lines.append(f'winner = pickle.load(open({str(pickled)!r}, "rb"))')
    if checkpoint:  # its genomes are saved before they have played
        lines += [
            f"population = neat.Checkpointer.restore_checkpoint({str(checkpoint)!r})",
            "winner = population.run(eval_genomes, 1)",
        ]
    lines += [
        "network = neat.nn.FeedForwardNetwork.create(winner, config)",
        'export_network_json(network, "winner.json")',
    ]
    return "\n    ".join(
        ["In your own script, with its config, export the winning genome:", *lines]
    )


def is_exported(data: Mapping[str, Any]) -> bool:
    """Whether a JSON file is neat-python's, and not a champion.json."""
    return "network_type" in data or "format_version" in data


def from_exported(
    data: Mapping[str, Any],
    path: Path,
    settings: Mapping[str, object],
    defaults: Mapping[str, object],
) -> dict[str, Any]:
    """The keys of the same champion. Its game is `defaults`, then its metadata, then `settings`."""
    version = data.get("format_version")
    major, _, _ = str(version).partition(".")
    if major != "1":
        raise InputError(f"{path}: format_version is {version!r}; we read 1.x")
    kind = data.get("network_type")
    if kind not in ("feedforward", "recurrent"):
        raise InputError(f"{path}: network_type is {kind!r}; only feedforward and recurrent play")
    export = validate(_Export, data, path)
    inputs = export.topology.input_keys
    outputs = export.topology.output_keys
    usual_inputs = [input_id(index) for index in range(len(inputs))]
    if inputs != usual_inputs or outputs != list(range(len(outputs))):
        raise InputError(f"{path}: topology: inputs must be -1, -2, ... and outputs 0, 1, ...")
    is_recurrent = kind == "recurrent"
    return {
        "nodes": _listed_nodes(export, path) + _silent_nodes(export, is_recurrent),
        "connections": export.connections,
        "recurrent": is_recurrent,
        "origin": {"experiment": path.name},
        **game_data(_wired_game(export, path, settings, defaults)),
    }


def _listed_nodes(export: _Export, path: Path) -> list[dict[str, Any]]:
    nodes = []
    for node in export.nodes:
        if node.id in export.topology.input_keys:
            continue
        functions = {"activation": node.activation, "aggregation": node.aggregation}
        for role, function in functions.items():
            if function.custom:
                raise InputError(
                    f"{path}: node {node.id} has the custom {role} {function.name!r}, whose code "
                    "is not in the file; play its genome with harness.Task instead"
                )
        nodes.append(dict(node) | {role: function.name for role, function in functions.items()})
    return nodes


def _silent_nodes(export: _Export, is_recurrent: bool) -> list[dict[str, Any]]:
    """The library leaves out a node that it never computes, whose value stays 0."""
    needed: list[object] = list(export.topology.output_keys)
    if is_recurrent:
        needed += [link.get("from") for link in export.connections]
    listed = {*export.topology.input_keys, *(node.id for node in export.nodes)}
    silent = {node for node in needed if isinstance(node, int)} - listed
    return [{"id": node, "bias": 0.0, "activation": "identity"} for node in sorted(silent)]


def _wired_game(
    export: _Export, path: Path, settings: Mapping[str, object], defaults: Mapping[str, object]
) -> Game:
    """The game that the given keys describe, which the network must fit."""
    inputs = len(export.topology.input_keys)
    outputs = len(export.topology.output_keys)
    given = {**defaults, **export.metadata, **settings}
    kind = game_type(given, path)
    needed = _needed_keys(kind, outputs)
    missing = [f"--set {key}={example}" for key, example in needed.items() if key not in given]
    if missing:
        shipped = (
            kind.create({"sensors": []}, {}, path).inputs.shipped if "sensors" in needed else {}
        )
        raise InputError(
            f"{path} is a network from neat-python, with {inputs} inputs, and does not say how it "
            f"plays; add {' and '.join(missing)}. {_sensor_hint(shipped)}".strip()
        )
    keys = {key: export.metadata[key] for key in kind.key_names() if key in export.metadata}
    keys |= {
        key: given[key] for key in kind.keys_marked(Mark.WIRING, Mark.DEFINING) if key in given
    }
    game = kind.create(keys, dict.fromkeys(settings, Path()), path)
    activation = next((node.activation.name for node in export.nodes if node.id == 0), "")
    wiring = game.wiring_for(outputs, activation) if isinstance(game, FitsNetworks) else {}
    game = game.changed({key: value for key, value in wiring.items() if key not in given})
    if len(game.sensors) != inputs:
        hint = _sensor_hint([*game.inputs.quantities, *game.inputs.shipped])
        raise InputError(
            f"{path}: its inputs number {inputs}, but the sensors number {len(game.sensors)} "
            f"({abridged(game.inputs.labels)}). Say what each input is, in order, with "
            f"--set 'sensors=[...]'. {hint}"
        )
    if len(game.output_names) != outputs:
        remedy = " or ".join(options_for_outputs(game, outputs)) or "the game that it was made for"
        raise InputError(
            f"{path}: its outputs number {outputs}, but {game.title} takes "
            f"{len(game.output_names)} ({abridged(game.output_names)}); use {remedy}"
        )
    return game


def _needed_keys(kind: type[Game], outputs: int) -> Mapping[str, str]:
    if issubclass(kind, HasUnguessableKeys):
        return kind.unguessable_keys(outputs)
    return {"sensors": "..."}


def options_for_outputs(game: Game, outputs: int) -> list[str]:
    """Any options with which the game would take so many outputs, for a refusal to offer."""
    present = _needed_keys(type(game), len(game.output_names))
    return [
        f"--set {key}={example}"
        for key, example in _needed_keys(type(game), outputs).items()
        if key not in present and example != "..."
    ]


def _sensor_hint(names: Iterable[str]) -> str:
    some = [*dict.fromkeys(names)][:MAX_NAMES]
    return f"A sensor is a formula of names such as: {', '.join(some)}" if some else ""
