"""The games by name, and a game's keys as files hold them."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol, runtime_checkable

from harness.core.game import Game, Mark
from harness.errors import InputError, blaming, unknown
from harness.schema import refuse_unknown_keys, validate

DEFAULT_GAME = "flappy"

# By the name that an experiment's `game` key gives: where its class is.
GAMES = {
    "flappy": "harness.games.flappy:Flappy",
    "pong": "harness.optional.pong:Pong",
    "gymnasium": "harness.optional.gymnasium:Gymnasium",
}


@runtime_checkable
class HasShorthands(Protocol):
    """A game with a key that is short for others."""

    @classmethod
    def expanded(cls, keys: Mapping[str, Any]) -> dict[str, Any]:
        """These keys, with each shorthand replaced. One that is wrong raises ValueError."""


@runtime_checkable
class HasOtherEngines(Protocol):
    """A game that has engines besides `fast`."""

    # By name: a call that raises `InputError` if that engine cannot run here.
    other_engines: ClassVar[Mapping[str, Callable[[], object]]]


def game_type(data: Mapping[str, Any], source: object) -> type[Game]:
    """The class of the game that a file's `game` key names."""
    name = str(data.get("game", DEFAULT_GAME))
    if name not in GAMES:
        raise InputError(f"{source}: {unknown('game', name, GAMES)}")
    kind: type[Game] = resolve_name(GAMES[name])
    return kind


def expanded(kind: type[Game], keys: Mapping[str, Any], source: object) -> dict[str, Any]:
    """The keys, with any of the game's shorthands written out."""
    try:
        return kind.expanded(keys) if issubclass(kind, HasShorthands) else dict(keys)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


def require_engine(game: Game, name: str) -> None:
    """Refuses an engine that the game does not have, or that cannot run here."""
    others = game.other_engines if isinstance(game, HasOtherEngines) else {}
    if name in others:
        others[name]()
    elif name != "fast":
        raise InputError(f"{game.name}: {unknown('engine', name, ['fast', *others])}")


def world(game: Game) -> dict[str, Any]:
    """The settings that make it the same game for any network."""
    left_out = game.keys_marked(Mark.WIRING, Mark.PLACE, Mark.FOUND)
    return game.model_dump(mode="json", exclude=set(left_out))


def game_data(game: Game, *without: Mark) -> dict[str, Any]:
    """The game's keys as files store them, less those that have any of these marks."""
    usual = game.defaults()
    left_out = [key for key in game.keys_marked(Mark.RARE) if getattr(game, key) == usual[key]]
    left_out += game.keys_marked(*without)
    keys = game.model_dump(mode="json", exclude_none=True, exclude=set(left_out))
    return {"game": game.name, **keys}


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
