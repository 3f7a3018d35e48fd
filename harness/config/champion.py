"""champion.json: a network, with the game settings that it needs in order to play."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from harness.config.exported import HOW_TO_EXPORT, from_exported, is_exported
from harness.core.game import Game
from harness.core.network import Network
from harness.core.pixels import PixelNetwork
from harness.core.policy import Policy
from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.errors import InputError
from harness.files.reading import read_bytes, read_json, without_format
from harness.files.writing import write_json
from harness.games import split_game
from harness.optimisers.genomes import genome_of, neat_network_of
from harness.schema import Settings, one_of, validate

FORMAT = 1
FILE_NAME = "champion.json"
PICKLES = (b"\x80", b"\x1f\x8b", b"ccopy", b"(c", b"(dp", b"(lp")  # how they begin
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
        head = {"format": FORMAT, **self.game.as_data(), "origin": self.origin}
        write_json(Path(path), head | contents)

    def to_genome(self, config: object = None) -> Any:
        """A neat-python genome. With the `config` of a population, it can breed there."""
        return genome_of(self._network(), config)

    def to_network(self) -> Any:
        """A neat-python `FeedForwardNetwork` or `RecurrentNetwork`."""
        return neat_network_of(self._network())

    def _network(self) -> Network:
        if not isinstance(self.policy, Network):
            raise InputError("this champion is not a network of neat-python's own nodes")
        return self.policy

    @classmethod
    def load(cls, path: str | Path, settings: Mapping[str, object] | None = None) -> "Champion":
        """Reads a champion.json, the one in a folder, or a network that neat-python exported.

        Args:
            settings: An export's `sensors` and `threshold`, and its `game` if not Flappy Bird.

        Raises:
            InputError: The file is none of those, or an export lacks its settings.
        """
        path = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        data = _read(path, settings or {})
        if "pixels" in data:
            game, rest = split_game(data, _Pixels.key_names(), path)
            seeing = validate(_Pixels, rest, path)
            return cls(game, seeing.pixels, seeing.origin)
        game, rest = split_game(data, _Contents.key_names(), path)
        contents = validate(_Contents, rest, path)
        nodes = [tuple(dict(node).values()) for node in contents.nodes]
        links = [((c.source, c.target), c.weight, c.enabled) for c in contents.connections]
        shape = len(game.sensors), len(game.output_names)
        network = Network(*shape, nodes, links, contents.recurrent)
        if problem := wiring_problem(network):
            raise InputError(f"{path}: {problem}")
        return cls(game, network, contents.origin)


def _read(path: Path, settings: Mapping[str, object]) -> dict[str, Any]:
    if read_bytes(path, MAX_BYTES).startswith(PICKLES):
        raise InputError(
            f"{path} is a pickle, or a checkpoint made of one. Loading it would run its author's "
            f"code, so we never do. {HOW_TO_EXPORT}"
        )
    data = read_json(path, MAX_BYTES)
    if not is_exported(data):
        return without_format(data, path, FORMAT)[1]
    data, inputs, outputs = from_exported(data, path)
    data |= {key: settings[key] for key in settings if key == "game"}
    keys = split_game({**data, "sensors": []}, _Contents.key_names(), path)[0].network_keys
    data |= {key: settings[key] for key in keys if key in settings}
    game, _ = split_game({"sensors": [], **data}, _Contents.key_names(), path)
    if missing := [key for key in ("sensors", "threshold") if key in keys and key not in data]:
        raise InputError(
            f"{path} is a network from neat-python, with {inputs} inputs, and does not say how it "
            f"plays; add {' and '.join(f'--set {key}=...' for key in missing)}"
        )
    if (len(game.sensors), len(game.output_names)) != (inputs, outputs):
        raise InputError(
            f"{path} has {inputs} inputs and {outputs} outputs, but there are {len(game.sensors)} "
            f"sensors, and {game.name} takes: {', '.join(game.output_names)}"
        )
    return data


def _genes(network: Network) -> dict[str, Any]:
    return {
        "recurrent": network.recurrent,
        "nodes": [dict(zip(_Node.key_names(), node, strict=True)) for node in network.nodes],
        "connections": [
            {"from": source, "to": target, "weight": weight, "enabled": enabled}
            for (source, target), weight, enabled in network.connections
        ],
    }


def wiring_problem(network: Network) -> str | None:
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
