"""flocks.jsonl.gz: each generation's fittest networks, kept so that it can be replayed.

Only their working parts are kept. Late in a long run, nineteen genes in twenty have no effect.
"""

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from pydantic_core import to_json

from harness.core.game import Game, Scenario
from harness.core.history import Generation
from harness.core.network import Network
from harness.core.policy import Policy
from harness.errors import DamagedError
from harness.files.writing import write_file

FLOCKS_FILE = "flocks.jsonl.gz"
FLOCK_SIZE = 20
SCENARIOS_KEPT = 6  # the last ones, which are the newest where scenarios are added


class EpisodeResult(NamedTuple):
    """How one episode went in training, by which its replay is checked."""

    score: float
    frames: int


class Player(NamedTuple):
    """One network of a flock."""

    key: int
    policy: Policy
    fitness: float
    results: Sequence[EpisodeResult]  # one for each of the flock's scenarios


class Flock(NamedTuple):
    """The fittest networks of one generation, and the last few scenarios that they played."""

    generation: int
    game: Game
    scenarios: Sequence[Scenario]
    players: Sequence[Player]
    scenario_count: int | None = None  # how many there were in all, if that is known


class FlockLog:
    """Writes one line a generation, and leaves out what the line before already said.

    It keeps the first `generations` lines of the folder's file, for a run that goes on from there.
    """

    def __init__(self, folder: Path, generations: int = 0) -> None:
        self.path = folder / FLOCKS_FILE
        self.lines = list(islice(_lines(self.path), generations))
        self.packed = b""
        self.previous: Generation | None = None

    def add(self, generation: Generation) -> None:
        """Notes a generation, to be written at the next `save`."""
        if not isinstance(generation.ranked[0].policy, Network):
            return  # a convolutional network is megabytes, too much to keep every generation's
        top = generation.ranked[:FLOCK_SIZE]
        previous = self.previous
        known = {network.key for network in previous.ranked[:FLOCK_SIZE]} if previous else set()
        line = {
            "generation": generation.record.generation,
            "fitness": {network.key: network.fitness for network in top},
            "networks": {
                network.key: cast(Network, network.policy).pruned().as_data()
                for network in top
                if network.key not in known
            },
        }
        if not previous or previous.scenarios != generation.scenarios:
            known = set()
            line["played"] = len(generation.scenarios)
            line["scenarios"] = generation.scenarios[-SCENARIOS_KEPT:]
        line["results"] = {
            network.key: [
                (outcome.score, outcome.frames) for outcome in network.outcomes[-SCENARIOS_KEPT:]
            ]
            for network in top
            if network.key not in known
        }
        self.lines.append(to_json(line) + b"\n")
        self.previous = generation

    def save(self) -> None:
        if self.lines:
            # gzip members can be joined, so only the new lines are compressed.
            self.packed += gzip.compress(b"".join(self.lines), compresslevel=1, mtime=0)
            self.lines = []
        if self.packed:
            write_file(self.path, self.packed)


def has_flocks(folder: Path) -> bool:
    return any(_lines(folder / FLOCKS_FILE))


def read_flocks(folder: Path, game: Game) -> Iterator[Flock]:
    """Each generation's flock in turn. Any fault in the file is a `DamagedError`."""
    path = folder / FLOCKS_FILE
    players: dict[str, Player] = {}
    scenarios: list[Scenario] = []
    scenario_count = None
    try:
        for line in map(json.loads, _lines(path)):
            if "scenarios" in line:
                scenarios = [game.scenario(entry, path) for entry in line["scenarios"]]
                scenario_count = line.get("played")
            players = {key: _player(key, line, players) for key in line["fitness"]}
            yield Flock(line["generation"], game, scenarios, [*players.values()], scenario_count)
    except (LookupError, TypeError, json.JSONDecodeError):
        raise DamagedError(f"{path} is damaged") from None


def _player(key: str, line: Mapping[str, Any], before: Mapping[str, Player]) -> Player:
    """What the line does not say of a player is as it was in the generation before."""
    network = line["networks"].get(key)
    results = line["results"].get(key)
    return Player(
        key=int(key),
        policy=Network.from_data(network).pruned() if network else before[key].policy,
        fitness=line["fitness"][key],
        results=list(map(EpisodeResult._make, results)) if results else before[key].results,
    )


def _lines(path: Path) -> Iterator[bytes]:
    if path.exists():
        try:
            with gzip.open(path) as file:
                yield from file
        except (OSError, EOFError, zlib.error):
            raise DamagedError(f"{path} is damaged") from None
