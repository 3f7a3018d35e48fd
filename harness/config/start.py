"""`--from`: the networks that a run starts with, which its folder keeps in start.json."""

import ast
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.config.champion import MAX_BYTES, Champion, wiring_problem
from harness.core.formula import parse
from harness.core.game import Game, Labelled
from harness.core.network import Network
from harness.errors import InputError
from harness.files.reading import printable, read_json, read_versioned
from harness.games import split_game
from harness.optimisers.population import saved_networks

FORMAT = 1
START_FILE = "start.json"
RUN_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.json"
CHECKPOINT_FORMAT = 3


class Start(NamedTuple):
    origin: str
    networks: Sequence[Network]

    def description(self) -> str:
        digest = hashlib.sha256(json.dumps([each.as_data() for each in self.networks]).encode())
        return f"{len(self.networks)} networks, {digest.hexdigest()[:12]}"

    def text(self, game: Game) -> str:
        data = {"format": FORMAT, "origin": self.origin, **game.as_data()}
        return json.dumps(data | {"networks": [each.as_data() for each in self.networks]})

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
            kept = [each for each in network.connections if each[0][0] >= 0 or each[0][0] in moved]
            links = [((moved.get(a, a), b), weight, on) for (a, b), weight, on in kept]
            if len({link[0] for link in links}) < len(links):
                raise InputError(f"{self.origin} has one sensor twice; give the same sensors")
            networks.append(replace(network, inputs=len(after), connections=links))
        return self._replace(networks=networks)


def read_start(
    source: Path | Champion, settings: Mapping[str, object], room: int
) -> tuple[Game, Start]:
    """A champion, a run's last population, or a start.json. `room` is the new run's pop_size."""
    origin = printable(str(source)) if isinstance(source, Path) else "a champion given from Python"
    try:
        if isinstance(source, Path) and source.name == START_FILE:
            data = read_versioned(source, FORMAT)[1]
            game, rest = split_game(data, ["origin", "networks"], source)
            origin, networks = rest["origin"], [*map(Network.from_data, rest["networks"])]
        else:
            champion = Champion.load(source, settings) if isinstance(source, Path) else source
            if not isinstance(champion.policy, Network):
                raise InputError(f"{origin} has no network of the usual nodes to evolve from")
            game, networks = champion.game, [champion.policy]
            if isinstance(source, Path) and room > 1:
                networks = _last_population(source, champion.policy, room)
        if problem := next(filter(None, map(wiring_problem, networks)), not networks):
            raise InputError(f"{origin}: {problem}")
    except InputError:
        raise
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{origin} is damaged") from None
    return game, Start(origin, networks)


def merged_sensors(game: Game, other: Game) -> list[str | Labelled]:
    """The game's, and then those that only the other has."""
    own, theirs = _names(game), zip(other.sensors, _names(other), strict=True)
    return [*game.sensors, *(sensor for sensor, name in theirs if name not in own)]


def _last_population(path: Path, champion: Network, room: int) -> list[Network]:
    """Where there is none, as after DQN or for a file, the champion stands for it."""
    if not (path / CHECKPOINT_FILE).is_file():
        return [champion]
    version, data = read_versioned(path / CHECKPOINT_FILE, CHECKPOINT_FORMAT)
    state = data["learner"].get("population", {}) if version == 1 else data["trainer"]["optimiser"]
    if "genomes" not in state:
        return [champion]
    networks = saved_networks(state, champion)
    if room >= read_json(path / RUN_FILE, MAX_BYTES)["settings"]["pop_size"]:
        return networks  # all of them, even if it had grown past its size
    # Each species lists its elites first.
    return [champion, *(each for each in networks if each != champion)][:room]


def _names(game: Game) -> list[str]:
    """Each sensor's formula with the shipped names written out, so that spelling does not count."""

    class Expander(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            is_shipped = node.id in game.shipped_sensors and node.id not in game.quantities
            return self.visit(parse(game.shipped_sensors[node.id])) if is_shipped else node

    return [ast.unparse(Expander().visit(parse(formula))) for formula in game.formulas]
