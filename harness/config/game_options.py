"""Changes the game that a champion plays, as `evaluate`, `watch` and a study's tests ask."""

from collections.abc import Mapping

from harness.config.unused import HasUnusedKeys, refusal
from harness.core.game import Game, Mark
from harness.errors import InputError, unknown
from harness.games import expanded


def with_options(game: Game, options: Mapping[str, object]) -> tuple[Game, dict[str, object]]:
    """The game as a champion is to play it, and those of the options that are for a scenario.

    The champion's network is wired to this game and its sensors, so those cannot change.
    """
    source = f"options for {game.name}"
    rest = _undotted(game, expanded(type(game), options, source))
    name = rest.pop("game", game.name)
    wiring = {"sensors": rest.pop("sensors")} if "sensors" in rest else {}
    if name != game.name or game.changed(wiring) != game:
        labels = ", ".join(game.inputs.labels)
        raise InputError(f"this network plays {game.title}, wired to: {labels}")

    own = set(game.key_names()) - {"sensors"}
    valid = own | set(game.scenario_type.key_names()) - {"weight"}
    valid -= set(game.keys_marked(Mark.FOUND))
    invalid = [key for key in rest if key not in valid]
    if invalid:
        raise InputError(f"{source}: {unknown('option', invalid[0], valid)}")
    changed = game.changed({key: rest[key] for key in rest if key in own})
    unused = changed.unused_keys() if isinstance(changed, HasUnusedKeys) else {}
    for key in rest:
        if key in unused:
            raise InputError(refusal(key, unused[key]))
    return changed, {key: rest[key] for key in rest if key not in own}


def _undotted(game: Game, options: Mapping[str, object]) -> dict[str, object]:
    """Reads `key.name` as a change to one entry of the game's mapping, which keeps the others."""
    mappings = {key: value for key, value in game if isinstance(value, dict)}
    undotted = dict(options)
    for dotted in options:
        key, _, name = dotted.partition(".")
        whole = undotted.get(key, mappings.get(key))
        if name and key in mappings and isinstance(whole, Mapping):
            undotted[key] = {**whole, name: undotted.pop(dotted)}
    return undotted
