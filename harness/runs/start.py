"""`--from`: the networks that a run starts with, which its folder keeps in start.json."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.core.game import Game
from harness.core.network import Network, input_id
from harness.errors import InputError
from harness.files.reading import printable, read_json
from harness.games import game_data, split_game
from harness.optimisers import optimiser_types
from harness.optimisers.settings import OptimiserSettings
from harness.runs.champion import MAX_BYTES, Champion, require_sound_wiring
from harness.runs.formats import START, read_checkpoint, read_run


class Start(NamedTuple):
    """Networks to start from, with the game that they are wired to."""

    origin: str  # where they came from, for a reader
    game: Game
    networks: Sequence[Network]

    @property
    def is_recurrent(self) -> bool:
        return self.networks[0].recurrent

    def description(self) -> str:
        """A few words that differ whenever the networks do."""
        data = json.dumps([network.as_data() for network in self.networks])
        return f"{len(self.networks)} networks, {hashlib.sha256(data.encode()).hexdigest()[:12]}"

    def text(self) -> str:
        """The contents of start.json."""
        networks = [network.as_data() for network in self.networks]
        data = {"origin": self.origin, **game_data(self.game), "networks": networks}
        return json.dumps(START.stamped(data))

    def rewired(self, game: Game) -> "Start":
        """The same networks for this game. Sensors match by meaning; new ones are unconnected."""
        if len(self.game.output_names) != len(game.output_names):
            outputs = ", ".join(self.game.output_names)
            raise InputError(f"{self.origin} has other outputs: {outputs}")
        before = self.game.inputs.meanings
        after = game.inputs.meanings
        if before == after:
            return self._replace(game=game)
        moved = {
            input_id(index): input_id(after.index(meaning))
            for index, meaning in enumerate(before)
            if meaning in after
        }
        networks = [self._moved(network, moved, len(after)) for network in self.networks]
        return Start(self.origin, game, networks)

    def _moved(self, network: Network, moved: Mapping[int, int], inputs: int) -> Network:
        """`moved` has the new id of each input that is kept."""
        labels = {input_id(index): label for index, label in enumerate(self.game.inputs.labels)}
        links = []
        for link in network.connections:
            if not link.from_input:
                links.append(link)
            elif link.source in moved:
                links.append(link._replace(ends=(moved[link.source], link.target)))
            elif link.enabled:
                raise InputError(f"{self.origin} uses the sensor {labels[link.source]}; add it")
        if len({link.ends for link in links}) < len(links):
            raise InputError(f"{self.origin} has one sensor twice; give the same sensors")
        return replace(network, inputs=inputs, connections=links)


def read_start(
    source: Path | Champion,
    room: int,
    settings: Mapping[str, object],
    defaults: Mapping[str, object],
) -> Start:
    """Reads a champion, a run's last population, or a start.json.

    Args:
        source: A file, a run's folder, or a champion itself.
        room: How many networks the new run can take.
        settings, defaults: As for `Champion.load`.
    """
    if isinstance(source, Champion):
        return _start_of(source, "a champion given from Python")
    origin = printable(str(source))
    try:
        if source.name == START.name:
            start = _read_start_file(source)
        else:
            start = _start_of(Champion.load(source, settings, defaults), origin)
            if room > 1:
                start = _with_last_population(start, source, room)
        if not start.networks:
            raise InputError(f"{origin} is damaged")
        for network in start.networks:
            require_sound_wiring(network, start.origin)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{origin} is damaged") from None
    return start


def game_name_of(source: object) -> str:
    """The game that a champion or its file says it plays. It is empty if that cannot be read."""
    if isinstance(source, Champion):
        return source.game.name
    if isinstance(source, str):
        with suppress(InputError, AttributeError):
            data = read_json(Path(source).expanduser(), MAX_BYTES)
            return str(data.get("metadata", data).get("game", ""))  # an export's is in there
    return ""


def _start_of(champion: Champion, origin: str) -> Start:
    if not isinstance(champion.policy, Network):
        raise InputError(f"{origin} has no network of the usual nodes to evolve from")
    return Start(origin, champion.game, [champion.policy])


def _read_start_file(path: Path) -> Start:
    game, rest = split_game(START.read(path.parent), ["origin", "networks"], path)
    return Start(rest["origin"], game, [Network.from_data(data) for data in rest["networks"]])


def _with_last_population(start: Start, folder: Path, room: int) -> Start:
    """Puts a run's population in place of its champion. Not every optimiser keeps one."""
    checkpoint = read_checkpoint(folder)
    if not checkpoint:
        return start
    [champion] = start.networks
    settings = read_run(folder).settings
    optimiser = optimiser_types().get(settings["optimiser"], OptimiserSettings)
    networks = optimiser.saved_population(checkpoint.trainer["optimiser"], like=champion)
    if not networks:
        return start
    # With as much room as that run had, all are taken, even if they had grown past its pop_size.
    if room < settings["pop_size"]:
        # Each species' elites come first.
        others = [network for network in networks if network != champion]
        networks = [champion, *others][:room]
    return start._replace(networks=networks)
