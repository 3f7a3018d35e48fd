"""Makes the sensors, the INI and any starting networks agree, where the user has left room."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.ini import ini_source, load_ini
from harness.config.ini_schema import RANDOM
from harness.config.layers import Author, Draft, Layer
from harness.config.shipped import NEAT_CONFIGS
from harness.core.game import Game, Mark
from harness.errors import InputError, abridged
from harness.files.reading import missing_file
from harness.games import game_data
from harness.optimisers.settings import OptimiserSettings
from harness.runs.champion import Champion
from harness.runs.exported import FitsNetworks, options_for_outputs
from harness.runs.start import Start, read_start


class Fitted(NamedTuple):
    """A game, with an INI and a start that fit it."""

    game: Game
    ini: Mapping[str, Any] = {}
    ini_seed: int | None = None
    start: Start | None = None
    notes: Sequence[str] = ()  # for the user, on what was chosen for them


def fit(draft: Draft, game: Game, optimiser: OptimiserSettings, follows_start: bool) -> Fitted:
    """Reads the INI and any start, and adds to the draft whatever makes them fit the game.

    Starting networks bring their wiring, or with `follows_start` their whole game. Without any,
    whichever of the sensors and the INI the user did not name follows the other.
    """
    path = ini_path(draft)
    ini = load_ini(path, draft.ini_changes, _shape_of(game), draft.class_names)
    start = None
    notes = []
    if draft.values.get("from"):
        room = optimiser.room_for_start(ini["pop_size"])
        start = _read_start(draft, game, room, follows_start)
        game = _changed(draft, _keys_from(start, game, follows_start))
        start = start.rewired(game)
        _add(draft, {**_shape_of(game), "feed_forward": not start.is_recurrent})
    else:
        inputs = ini["num_inputs"]
        can_follow = not draft.is_given("sensors") and inputs <= len(game.inputs.shipped)
        if inputs != len(game.sensors) and can_follow:
            game = _changed(draft, {"sensors": list(game.inputs.shipped)[:inputs]})
            notes.append(
                f"{path.name} has {inputs} inputs, so they are: {', '.join(game.inputs.labels)}."
            )
        if isinstance(game, FitsNetworks):
            wiring = game.wiring_for(ini["num_outputs"], _first_activation(ini))
            game = _changed(draft, {key: wiring[key] for key in wiring if key not in draft.set_by})
        if not draft.is_given("neat_config"):
            _add(draft, {key: count for key, count in _shape_of(game).items() if count != ini[key]})

    if any(draft.set_by[key] is Author.FITTING for key in draft.ini_changes):
        ini = load_ini(path, draft.ini_changes, _shape_of(game), draft.class_names)
    problem = optimiser.ini_problem(ini)
    if problem:
        raise InputError(f"{ini_source(path, draft.ini_changes)}: {problem}")
    _require_same_shape(ini, game, path)
    if start and start.is_recurrent == ini["feed_forward"]:
        raise InputError(f"{draft.source}: feed_forward must be as in {start.origin}; remove it")
    seed = ini.pop("seed")
    return Fitted(game, ini, seed, start, notes)


def _add(draft: Draft, values: Mapping[str, Any]) -> None:
    """Adds a layer of those of the values that the user has not set."""
    free = {key: value for key, value in values.items() if not draft.is_given(key)}
    draft.add(Layer(free, Author.FITTING))


def _changed(draft: Draft, values: Mapping[str, Any]) -> Game:
    _add(draft, values)
    return draft.game()


def _shape_of(game: Game) -> dict[str, int]:
    return {"num_inputs": len(game.sensors), "num_outputs": len(game.output_names)}


def _first_activation(ini: Mapping[str, Any]) -> str:
    default: str = ini["activation_default"]
    return next(iter(ini["activation_options"])) if default in RANDOM else default


def ini_path(draft: Draft) -> Path:
    """The user's file of that name if there is one, or else ours."""
    name = str(draft.values["neat_config"])
    path = draft.folders["neat_config"] / Path(name).expanduser()
    ours = {shipped.name: shipped for shipped in NEAT_CONFIGS.glob("*.ini")}
    if path.exists():
        return path
    if name in ours:
        return ours[name]
    raise InputError(missing_file(path, ours))


def _read_start(draft: Draft, game: Game, room: int, follows_start: bool) -> Start:
    source = draft.values["from"]
    if not isinstance(source, Champion):
        source = draft.folders["from"] / Path(str(source)).expanduser()
    # An exported network may not say how it is wired. Then it is as the named experiment has it.
    keys = game_data(game)
    given = game.model_dump(
        mode="json", include=set(filter(draft.is_given, game.keys_marked(Mark.WIRING)))
    )
    known = {key: keys[key] for key in ("game", *game.keys_marked(Mark.DEFINING)) if key in keys}
    start = read_start(source, room, given, defaults=known if follows_start else keys)
    may_differ = follows_start or any(map(draft.is_given, game.keys_marked(Mark.DEFINING)))
    if start.game.name != game.name or (start.game.title != game.title and not may_differ):
        raise InputError(
            f"{start.origin} plays {start.game.title}; name an experiment for that game"
        )
    return start


def _keys_from(start: Start, game: Game, follows_start: bool) -> dict[str, Any]:
    """The keys of the game that the starting networks bring with them."""
    theirs = start.game.model_dump(exclude_none=True)
    if follows_start:
        return theirs
    own = game.inputs.meanings
    pairs = zip(start.game.sensors, start.game.inputs.meanings, strict=True)
    lacking = [sensor for sensor, meaning in pairs if meaning not in own]
    wiring = {key: value for key, value in theirs.items() if key in game.keys_marked(Mark.WIRING)}
    return wiring | {"sensors": [*game.sensors, *lacking]}


def _require_same_shape(ini: Mapping[str, Any], game: Game, path: Path) -> None:
    inputs = ini["num_inputs"]
    if inputs != len(game.sensors):
        raise InputError(
            f"{path}: num_inputs is {inputs}, but the experiment has {len(game.sensors)} sensors "
            f"({abridged(game.inputs.labels)}); name {inputs} with --set 'sensors=[...]', "
            f"or use --set num_inputs={len(game.sensors)}"
        )
    outputs = len(game.output_names)
    if ini["num_outputs"] != outputs:
        remedies = [f"--set num_outputs={outputs}", *options_for_outputs(game, ini["num_outputs"])]
        raise InputError(
            f"{path}: num_outputs is {ini['num_outputs']}, but {game.title} takes {outputs} "
            f"({abridged(game.output_names)}); use {', or '.join(remedies)}"
        )
