"""`--from`: the networks that a run starts with, which its folder keeps in start.json."""

import ast
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.config.champion import Champion, wiring_problem
from harness.core.formula import parse
from harness.core.game import Game, Labelled
from harness.core.network import Network
from harness.errors import InputError
from harness.files.reading import printable, read_versioned
from harness.games import split_game
from harness.optimisers.population import saved_networks

FORMAT = 1
START_FILE, CHECKPOINT_FILE, CHECKPOINT_FORMAT = "start.json", "checkpoint.json", 2


class Start(NamedTuple):
    origin: str
    networks: Sequence[Network]

    def description(self) -> str:
        digest = hashlib.sha256(json.dumps([each.as_data() for each in self.networks]).encode())
        return f"{len(self.networks)} networks, {digest.hexdigest()[:12]}"

    def text(self, game: Game) -> str:
        networks = [each.as_data() for each in self.networks]
        return json.dumps(
            {"format": FORMAT, "origin": self.origin, **game.as_data(), "networks": networks}
        )

    def rewired(self, old: Game, new: Game) -> "Start":
        """For the new game's sensors, matched by name. The others start unconnected."""
        if len(old.output_names) != len(new.output_names):
            raise InputError(f"{self.origin} has other outputs: {', '.join(old.output_names)}")
        before, after = _names(old), _names(new)
        if before == after:
            return self
        moved = {-1 - at: -1 - after.index(name) for at, name in enumerate(before) if name in after}
        networks = []
        for network in self.networks:
            for lost in {a for (a, _), _, on in network.connections if on and a < 0} - moved.keys():
                raise InputError(f"{self.origin} uses the sensor {old.labels[-1 - lost]}; add it")
            links = [
                ((moved.get(a, a), b), *rest)
                for (a, b), *rest in network.connections
                if a >= 0 or a in moved
            ]
            if len({link[0] for link in links}) < len(links):
                raise InputError(f"{self.origin} has one sensor twice; give the same sensors")
            networks.append(replace(network, inputs=len(after), connections=links))  # type: ignore[arg-type]
        return self._replace(networks=networks)


def read_start(path: Path, settings: Mapping[str, object], alone: bool) -> tuple[Game, Start]:
    """A champion, a run's last population unless `alone`, or a start.json."""
    try:
        if path.name == START_FILE:
            game, rest = split_game(read_versioned(path, FORMAT)[1], ["origin", "networks"], path)
            start = Start(rest["origin"], [*map(Network.from_data, rest["networks"])])
        else:
            champion = Champion.load(path, settings)
            if not isinstance(champion.policy, Network):
                raise InputError(f"{path} sees pixels, so evolution cannot start from it")
            game, networks = (
                champion.game,
                [champion.policy] if alone else _last_population(path, champion.policy),
            )
            start = Start(printable(str(path)), networks)
        if problem := next(filter(None, map(wiring_problem, start.networks)), not start.networks):
            raise InputError(f"{path}: {problem}")
    except InputError:
        raise
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path} is damaged") from None
    return game, start


def merged_sensors(game: Game, other: Game) -> list[str | Labelled]:
    """The game's, and then those that only the other has."""
    own = _names(game)
    return [
        *game.sensors,
        *(each for each, name in zip(other.sensors, _names(other), strict=True) if name not in own),
    ]


def _last_population(path: Path, champion: Network) -> list[Network]:
    """Where there is none, as after DQN or for a file, the champion stands for it."""
    if not (path / CHECKPOINT_FILE).is_file():
        return [champion]
    version, data = read_versioned(path / CHECKPOINT_FILE, CHECKPOINT_FORMAT)
    state = data["learner"].get("population", {}) if version == 1 else data["trainer"]["optimiser"]
    return saved_networks(state, champion) if "genomes" in state else [champion]


def _names(game: Game) -> list[str]:
    return [ast.unparse(parse(formula)) for formula in game.formulas]
