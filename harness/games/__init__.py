"""Each sub-package is one game, found by its name. It exports its `Game` subclass as `GAME`."""

import pkgutil
from collections.abc import Collection, Mapping
from importlib import import_module
from typing import Any

from harness.core.game import Game
from harness.errors import InputError, unknown
from harness.schema import refuse_unknown_keys, validate

DEFAULT_GAME = "flappy"


def split_game(
    data: Mapping[str, Any], other_keys: Collection[str], source: object
) -> tuple[Game, dict[str, Any]]:
    """The game that a file sets up, and the rest of the file's keys."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    name = data.get("game", DEFAULT_GAME)
    if name not in names:
        raise InputError(f"{source}: {unknown('game', name, names)}")
    game_type: type[Game] = import_module(f"{__name__}.{name}").GAME
    game_keys = game_type.key_names()
    try:
        refuse_unknown_keys(data, ["game", *game_keys, *other_keys])
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    game = validate(game_type, {key: data[key] for key in data if key in game_keys}, source)
    return game, {key: data[key] for key in data if key in other_keys}
