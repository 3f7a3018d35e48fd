"""Each sub-package is one game, found by its name. It exports its `Game` subclass as `GAME`."""

import pkgutil
from collections.abc import Collection, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.core.game import Game
from harness.errors import InputError, blaming, unknown
from harness.schema import refuse_unknown_keys, validate

DEFAULT_GAME = "flappy"


def game_type(data: Mapping[str, Any], source: object) -> type[Game]:
    """The class of the game that a file's `game` key names."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    name = data.get("game", DEFAULT_GAME)
    if name not in names:
        raise InputError(f"{source}: {unknown('game', name, names)}")
    kind: type[Game] = import_module(f"{__name__}.{name}").GAME
    return kind


def split_game(
    data: Mapping[str, Any], other_keys: Collection[str], source: object
) -> tuple[Game, dict[str, Any]]:
    """The game that a file sets up, and its `other_keys`. Any further key is refused."""
    kind = game_type(data, source)
    game_keys = kind.key_names()
    with blaming(source):
        refuse_unknown_keys(data, ["game", *game_keys, *other_keys])
    game = validate(kind, {key: data[key] for key in data if key in game_keys}, source)
    return game, {key: data[key] for key in data if key in other_keys}


def bundled_champions() -> list[Path]:
    """The files that `watch` can show before the user has trained anything, the default first."""
    return sorted(Path(__file__).with_name(DEFAULT_GAME).glob("champions/*.json"))
