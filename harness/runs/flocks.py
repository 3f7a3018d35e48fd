"""flocks.jsonl.gz: each generation's fittest networks, kept so that it can be replayed."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, cast

from pydantic_core import to_json

from harness.core.game import Game, Scenario
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.results import Generation
from harness.errors import DamagedError
from harness.files.writing import write_file

FILE_NAME = "flocks.jsonl.gz"
FLOCK_SIZE = 20
SCENARIOS_KEPT = 6  # the last ones, which are the newest where scenarios are added


class Member(NamedTuple):
    key: int
    policy: Policy
    fitness: float
    results: Sequence[Sequence[int]]  # score and frames in each scenario, as training scored them


class Flock(NamedTuple):
    generation: int
    game: Game
    scenarios: Sequence[Scenario]
    members: Sequence[Member]
    played: int | None = None  # how many scenarios there were in all; release 0.1 did not say


class FlockLog:
    """One line a generation. It leaves out what the line before already said."""

    def __init__(self, folder: Path, generations: int = 0) -> None:
        self.path = folder / FILE_NAME
        self.lines = list(islice(_lines(self.path), generations))
        self.packed = b""
        self.previous: Generation | None = None

    def add(self, generation: Generation) -> None:
        if not isinstance(generation.ranked[0].policy, Network):
            return  # a convolutional network is megabytes, too much to keep every generation's
        top, previous = generation.ranked[:FLOCK_SIZE], self.previous
        known = {each.key for each in previous.ranked[:FLOCK_SIZE]} if previous else set()
        line = {
            "generation": generation.record.generation,
            "fitness": {each.key: each.fitness for each in top},
            "networks": {
                each.key: cast(Network, each.policy).as_data()
                for each in top
                if each.key not in known
            },
        }
        if not previous or previous.scenarios != generation.scenarios:
            known = set()
            line["played"] = len(generation.scenarios)
            line["scenarios"] = generation.scenarios[-SCENARIOS_KEPT:]
        line["results"] = {
            each.key: [(one.score, one.frames) for one in each.outcomes[-SCENARIOS_KEPT:]]
            for each in top
            if each.key not in known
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
    return any(_lines(folder / FILE_NAME))


def read_flocks(folder: Path, game: Game) -> Iterator[Flock]:
    path = folder / FILE_NAME
    members: dict[str, Member] = {}
    scenarios: list[Scenario] = []
    played = None
    try:
        for line in map(json.loads, _lines(path)):
            if "scenarios" in line:
                scenarios = [game.scenario(each, path) for each in line["scenarios"]]
                played = line.get("played")
            networks = {key: member.policy for key, member in members.items()}
            networks |= {key: Network.from_data(data) for key, data in line["networks"].items()}
            results = {key: member.results for key, member in members.items()} | line["results"]
            members = {
                key: Member(int(key), networks[key], fitness, results[key])
                for key, fitness in line["fitness"].items()
            }
            yield Flock(line["generation"], game, scenarios, list(members.values()), played)
    except (LookupError, TypeError, json.JSONDecodeError):
        raise DamagedError(f"{path} is damaged") from None


def _lines(path: Path) -> Iterator[bytes]:
    if path.exists():
        try:
            with gzip.open(path) as file:
                yield from file
        except (OSError, EOFError, zlib.error):
            raise DamagedError(f"{path} is damaged") from None
