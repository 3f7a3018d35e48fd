"""Makes the sensors, the INI and any starting networks agree, where the user has left room."""

from pathlib import Path
from typing import Any

from harness.config.champion import Champion
from harness.config.draft import NEAT_CONFIGS, Draft
from harness.config.ini import load_ini
from harness.config.start import Start, merged_sensors, read_start
from harness.core.game import Game
from harness.errors import InputError


def fit_start(game: Game, draft: Draft, is_named: bool) -> tuple[Game, Start]:
    """Where the user has not said otherwise, the game and the INI follow the starting networks."""
    source = draft.data["from"]
    if not isinstance(source, Champion):
        source = draft.folders["from"] / Path(str(source)).expanduser()
    said = {key: v for key, v in game.as_data().items() if is_named or key in draft.users}
    is_alone = draft.data.get("optimiser") == "cma"  # which starts from one point
    room = 1 if is_alone else load_ini(_ini_path(draft), draft.ini_overrides, False)["pop_size"]
    theirs, start = read_start(source, said, room)
    if theirs.name != game.name:
        raise InputError(f"{start.origin} plays {theirs.name}; name an experiment for that game")
    keys = game.network_keys if is_named else theirs.key_names()
    follow = {key: getattr(theirs, key) for key in keys}
    follow["sensors"] = merged_sensors(game, theirs) if is_named else theirs.sensors
    fixed = draft.users | ({"opening", "tops"} if "level" in draft.users else set())
    game = game.changed({key: v for key, v in follow.items() if key not in fixed and v is not None})
    draft.users.add("sensors")
    draft.ini_overrides.setdefault("num_inputs", len(game.sensors))
    draft.ini_overrides.setdefault("feed_forward", not start.networks[0].recurrent)
    return game, start.rewired(theirs, game)


def _ini_path(draft: Draft) -> Path:
    name = str(draft.data["neat_config"])
    path = draft.folders["neat_config"] / Path(name).expanduser()
    ours = {each.name: each for each in NEAT_CONFIGS.glob("*.ini")}
    return path if path.exists() else ours.get(name, path)


def fit_ini(game: Game, draft: Draft) -> tuple[Game, dict[str, Any], list[str]]:
    """Whichever of the sensors and the INI's inputs the user did not name follows the other."""
    ini = _ini_path(draft)
    breeds = draft.data.get("optimiser") in (None, "neat")
    neat, notes = load_ini(ini, draft.ini_overrides, breeds), []
    if neat["num_inputs"] != len(game.sensors):
        inputs, order = neat["num_inputs"], [*game.shipped_sensors]
        if "sensors" not in draft.users and inputs <= len(order):
            game = game.changed({"sensors": order[:inputs]})
            notes = [f"{ini.name} has {inputs} inputs, so they are: {', '.join(game.labels)}."]
        elif not {"neat_config", "num_inputs"} & draft.users:
            neat = load_ini(ini, draft.ini_overrides | {"num_inputs": len(game.sensors)}, breeds)
    inputs, outputs = neat["num_inputs"], len(game.output_names)
    if inputs != len(game.sensors):
        raise InputError(
            f"{ini}: num_inputs is {inputs}, but the experiment has {len(game.sensors)} sensors "
            f"({', '.join(game.labels)}); name {inputs} with --set 'sensors=[...]', "
            f"or use --set num_inputs={len(game.sensors)}"
        )
    if neat["num_outputs"] != outputs:
        raise InputError(
            f"{ini}: num_outputs is {neat['num_outputs']}, but {game.name} takes {outputs} "
            f"({', '.join(game.output_names)}); use --set num_outputs={outputs}"
        )
    return game, neat, notes
