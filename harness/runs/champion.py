"""champion.json: a network, with the game settings that it needs in order to play."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from harness.core.game import Game
from harness.core.network import Connection, Network, Node
from harness.core.policy import Policy, Storable
from harness.core.rule import rule_of
from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.errors import InputError
from harness.files.reading import COMPRESSED, PICKLES, pop_format, read_bytes, read_json
from harness.files.shell import quoted
from harness.files.writing import write_json
from harness.games import game_data, split_game
from harness.optimisers.genomes import genome_of, neat_network_of
from harness.runs.exported import from_exported, how_to_export, is_exported
from harness.schema import Settings, one_of, validate

FORMAT = 1
CHAMPION_FILE = "champion.json"
MAX_BYTES = 16 * 1024 * 1024


class _NodeEntry(Settings):
    id: int = Field(ge=0)
    bias: float
    response: float = 1.0
    activation: Annotated[str, one_of("activation", ACTIVATIONS)]
    aggregation: Annotated[str, one_of("aggregation", AGGREGATIONS)] = "sum"


class _ConnectionEntry(Settings):
    source: int = Field(alias="from")
    target: int = Field(alias="to")
    weight: float
    enabled: bool = True


class _NetworkFile(Settings):
    """The keys of champion.json, apart from those of its game."""

    nodes: list[_NodeEntry]
    connections: list[_ConnectionEntry]
    recurrent: bool = False
    origin: dict[str, Any] = Field(default_factory=dict)

    def network(self, game: Game) -> Network:
        nodes = [Node(**dict(entry)) for entry in self.nodes]
        links = [
            Connection((entry.source, entry.target), entry.weight, entry.enabled)
            for entry in self.connections
        ]
        return Network(len(game.sensors), len(game.output_names), nodes, links, self.recurrent)


@dataclass(frozen=True)
class Champion:
    """A policy, with the game settings that it needs in order to play."""

    game: Game
    policy: Policy
    origin: Mapping[str, Any] = field(default_factory=dict)

    @property
    def rule(self) -> str:
        """What it does, in words that can follow "it". For a perceptron, one inequality."""
        return rule_of(self.game, self.policy)

    @property
    def is_network(self) -> bool:
        """Whether it is made of neat-python's own nodes, and so can be exported."""
        return isinstance(self.policy, Network)

    def __repr__(self) -> str:
        return f"<A champion of {self.game.title}, which {self.rule}>"

    def save(self, path: str | Path) -> None:
        """Writes it as champion.json, replacing any file at `path`.

        Raises:
            InputError: It is a Python function, or has a node that is not neat-python's own.
            RunError: The file cannot be written.
        """
        if isinstance(self.policy, Network):
            contents = _genes(self.policy)
        elif isinstance(self.policy, Storable):
            contents = {"pixels": self.policy.as_data()}
        else:
            raise InputError(
                "this champion runs Python code, such as a custom activation, which "
                "champion.json cannot hold; evaluate and watch take the object itself"
            )
        head = {"format": FORMAT, **game_data(self.game), "origin": self.origin}
        write_json(Path(path), head | contents)

    def to_genome(self, config: object = None) -> Any:
        """A neat-python genome. With the `config` of a population, it can breed there."""
        return genome_of(self.network(), config)

    def to_network(self) -> Any:
        """A neat-python `FeedForwardNetwork` or `RecurrentNetwork`."""
        return neat_network_of(self.network())

    def network(self) -> Network:
        """Its policy, if that is made of neat-python's nodes. If not, it raises `InputError`."""
        if not isinstance(self.policy, Network):
            raise InputError("this champion is not a network of neat-python's own nodes")
        return self.policy

    @classmethod
    def load(
        cls,
        path: str | Path,
        settings: Mapping[str, object] | None = None,
        defaults: Mapping[str, object] | None = None,
    ) -> "Champion":
        """Reads a champion.json, the one in a folder, or a network that neat-python exported.

        Args:
            settings: How an export is wired to its game, as docs/guide/winners.md describes.
            defaults: The same, but only for keys that the export's own metadata lacks.

        Raises:
            InputError: The file is none of those, or an export lacks its settings.
        """
        path = _champion_in(Path(path)) if Path(path).is_dir() else Path(path)
        data = _read(path, settings or {}, defaults or {})
        if "pixels" in data:
            from harness.optional.dqn.pixels import PixelsFile

            game, rest = split_game(data, PixelsFile.key_names(), path)
            seeing = validate(PixelsFile, rest, path)
            return cls(game, seeing.pixels, seeing.origin)
        game, rest = split_game(data, _NetworkFile.key_names(), path)
        contents = validate(_NetworkFile, rest, path)
        network = contents.network(game)
        require_sound_wiring(network, path)
        return cls(game, network, contents.origin)


def _champion_in(folder: Path) -> Path:
    """A folder's own champion. A study of several games has none, and nor has an older one."""
    if not (folder / CHAMPION_FILE).exists():
        for runs in ("*", "*/seed-*", "*/*/seed-*"):  # in an arm, a study or a tuning
            first = min(folder.glob(f"{runs}/{CHAMPION_FILE}"), default=None)
            if first:
                raise InputError(
                    f"{folder} holds runs, and each has its own champion. "
                    f"Name one of them, such as {quoted(first.parent)}"
                )
        raise InputError(f"{folder} has no {CHAMPION_FILE}; name a run's folder, or the file")
    return folder / CHAMPION_FILE


def _read(
    path: Path, settings: Mapping[str, object], defaults: Mapping[str, object]
) -> dict[str, Any]:
    """The keys of a champion, from our own file or from an export."""
    content = read_bytes(path, MAX_BYTES)
    never = "Loading it would run its author's code, so we never do."
    if content.startswith(COMPRESSED):
        raise InputError(
            f"{path} looks like a checkpoint of neat-python, which is a compressed pickle. "
            f"{never} {how_to_export(checkpoint=path)}"
        )
    if content.startswith(PICKLES):
        raise InputError(f"{path} is a pickle. {never} {how_to_export(pickled=path)}")
    data = read_json(path, MAX_BYTES)
    if is_exported(data):
        return from_exported(data, path, settings, defaults)
    if not data.keys() & {"format", "sensors"}:
        raise InputError(
            f"{path} is neither a champion.json nor a network that neat-python exported. "
            f"{how_to_export()}"
        )
    pop_format(data, path, FORMAT)
    return data


def _genes(network: Network) -> dict[str, Any]:
    return {
        "recurrent": network.recurrent,
        "nodes": [node._asdict() for node in network.nodes],
        "connections": [
            {"from": link.source, "to": link.target, "weight": link.weight, "enabled": link.enabled}
            for link in network.connections
        ],
    }


def require_sound_wiring(network: Network, source: object) -> None:
    """Refuses a network from a file if it could not be played. `source` names the file."""
    problem = network.wiring_problem()
    if problem:
        raise InputError(f"{source}: {problem}")
