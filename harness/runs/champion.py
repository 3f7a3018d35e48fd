"""champion.json: a network, with the game settings that it needs in order to play."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from harness.core.game import Game, Policy
from harness.core.network import Network
from harness.core.pixels import PixelNetwork
from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.errors import InputError
from harness.files.reading import read_versioned
from harness.files.writing import write_json
from harness.games import split_game
from harness.schema import Settings, one_of, validate

FORMAT = 1
FILE_NAME = "champion.json"
MAX_BYTES = 16 * 1024 * 1024


class _Node(Settings):
    id: int = Field(ge=0)
    bias: float
    response: float = 1.0
    activation: Annotated[str, one_of("activation", ACTIVATIONS)]
    aggregation: Annotated[str, one_of("aggregation", AGGREGATIONS)] = "sum"


class _Connection(Settings):
    source: int = Field(alias="from")
    target: int = Field(alias="to")
    weight: float
    enabled: bool = True


class _Contents(Settings):
    nodes: list[_Node]
    connections: list[_Connection]
    recurrent: bool = False
    origin: dict[str, Any] = Field(default_factory=dict)


class _Pixels(Settings):
    pixels: PixelNetwork
    origin: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Champion:
    """A policy, with the game settings that it needs in order to play."""

    game: Game
    policy: Policy
    origin: Mapping[str, Any] = field(default_factory=dict)

    def save(self, path: str | Path) -> None:
        """Writes it as champion.json, replacing any file at `path`.

        Raises:
            InputError: It is a Python function, or has a node that is not neat-python's own.
            RunError: The file cannot be written.
        """
        if isinstance(self.policy, PixelNetwork):
            contents: dict[str, Any] = {"pixels": self.policy.as_data()}
        elif isinstance(self.policy, Network):
            contents = _genes(self.policy)
        else:
            raise InputError(
                "this champion runs Python code, such as a custom activation, which "
                "champion.json cannot hold; evaluate and watch take the object itself"
            )
        write_json(
            Path(path), {"format": FORMAT, **self.game.as_data(), "origin": self.origin, **contents}
        )

    @classmethod
    def load(cls, path: str | Path) -> "Champion":
        """Reads a champion.json, or the one in a folder. It raises InputError if it cannot."""
        path = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        _, data = read_versioned(path, FORMAT, MAX_BYTES)
        if "pixels" in data:
            game, rest = split_game(data, _Pixels.key_names(), path)
            seeing = validate(_Pixels, rest, path)
            return cls(game, seeing.pixels, seeing.origin)
        game, rest = split_game(data, _Contents.key_names(), path)
        contents = validate(_Contents, rest, path)
        network = Network(
            len(game.sensors),
            len(game.output_names),
            [tuple(dict(node).values()) for node in contents.nodes],
            [
                ((each.source, each.target), each.weight, each.enabled)
                for each in contents.connections
            ],
            contents.recurrent,
        )
        if problem := _wiring_problem(network):
            raise InputError(f"{path}: {problem}")
        return cls(game, network, contents.origin)


def _genes(network: Network) -> dict[str, Any]:
    return {
        "recurrent": network.recurrent,
        "nodes": [dict(zip(_Node.key_names(), node, strict=True)) for node in network.nodes],
        "connections": [
            {"from": source, "to": target, "weight": weight, "enabled": enabled}
            for (source, target), weight, enabled in network.connections
        ],
    }


def _wiring_problem(network: Network) -> str | None:
    nodes = {node[0] for node in network.nodes}
    if len(nodes) < len(network.nodes):
        return "nodes: two have the same id; remove one"
    if missing := set(range(network.outputs)) - nodes:
        return f"nodes: output node {min(missing)} is missing; add it"
    if len({connection[0] for connection in network.connections}) < len(network.connections):
        return "connections: two join the same nodes; remove one"
    graph = TopologicalSorter[int]()
    for (source, target), _, enabled in network.connections:
        if target not in nodes or not (source in nodes or -network.inputs <= source < 0):
            return (
                f"connections: {source} to {target} must lead from a sensor "
                f"(-1 to -{network.inputs}) or a listed node, to a listed node"
            )
        if enabled and not network.recurrent:
            graph.add(target, source)
    try:
        graph.prepare()
    except CycleError as error:
        return f'connections: nodes {error.args[1]} form a cycle; add "recurrent": true'
    return None
