"""Piles up layers into one set of keys, and records who set each."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.config.ini import ini_key
from harness.config.layers import FUNCTION_KEYS, HERE, Author, Layer, top_key
from harness.core.game import Game
from harness.errors import InputError, blaming
from harness.files.reading import plain
from harness.games import game_type
from harness.naming import short_name


class Draft:
    """An experiment's keys before they are checked. `source` names them in a refusal."""

    def __init__(self, source: str, layers: Iterable[Layer]) -> None:
        self.source = source
        self.values: dict[str, Any] = {}
        self.ini_changes: dict[str, Any] = {}  # to the INI file that `neat_config` names
        self.set_by: dict[str, Author] = {}  # for the keys of both
        self.folders: dict[str, Path] = {}  # where a path in each value is relative to
        self.named: set[str] = set()  # the keys whose value may lead to code being run
        self._game: Game | None = None  # the last that was made
        for layer in layers:
            self.add(layer)

    def is_given(self, key: str) -> bool:
        """Whether the user set this key."""
        return key in self.set_by and self.set_by[key].is_user

    def named_in(self, key: str) -> Path | None:
        """The folder in which a user or we gave this key. None if only a run's files have it."""
        return self.folders.get(key, HERE) if key in self.named else None

    def game(self) -> Game:
        """The game that the keys set up. It is tried out again only if it has become another."""
        kind = game_type(self.values, self.source)
        keys = {key: value for key, value in self.values.items() if key in kind.key_names()}
        if self._game and kind.defining_keys:
            known = (*kind.defining_keys, *kind.found_keys)
            return self._game.changed({key: keys[key] for key in keys if key not in known})
        named = {key: self.folders.get(key, HERE) for key in keys if key in self.named}
        self._game = kind.create(keys, named, self.source)
        return self._game

    def add(self, layer: Layer) -> None:
        """Lays a layer over those that are here."""
        # A shorthand is expanded in its own layer, so that it replaces what earlier ones said.
        game = game_type({**self.values, **layer.values}, self.source)
        with blaming(self.source):
            values = game.expanded(plain(layer.values))
        if values.keys() & {"game", *game.defining_keys}:
            self._game = None
        for key in game.naming_keys:  # a recipe's names are for its own environment
            is_other_env = values.get("env", self.values.get("env")) != self.values.get("env")
            if is_other_env and self.set_by.get(key) is Author.SHIPPED:
                self.values.pop(key, None)
        # A new function drops the old one's parameters, so it must be set before its own.
        for name in sorted(values, key=lambda name: not _names_a_function(name)):
            self._set(name, values[name], layer)

    def _set(self, name: str, value: Any, layer: Layer) -> None:
        key = top_key(name)
        self.set_by[key] = layer.author
        if key not in FUNCTION_KEYS:  # to set a function's parameter is not to name it
            self._note_naming(key, layer)
        if ini_key(name) and key != "seed":  # an experiment has a seed of its own
            self.ini_changes[key] = value
        elif _names_a_function(name):
            self._set_function(key, value, layer)
        elif "." in name and not ini_key(name):
            self._set_inside(name, value)
        else:
            self.values[key] = _merged(self.values.get(key), value)
            self.folders[key] = layer.folder

    def _note_naming(self, key: str, layer: Layer) -> None:
        if layer.author is Author.SHIPPED or layer.author.is_user:
            self.named.add(key)
        else:
            self.named.discard(key)

    def _set_function(self, key: str, value: Any, layer: Layer) -> None:
        """A function is a mapping of `function` and its parameters, or for short its name alone."""
        new = value if isinstance(value, dict) else {"function": value}
        old = self.values.get(key, {})
        if "function" in new:
            self.folders[key] = layer.folder
            self._note_naming(key, layer)
            if _short_name(key, new["function"]) != _short_name(key, old.get("function")):
                old = {}
        self.values[key] = old | new

    def _set_inside(self, name: str, value: Any) -> None:
        """Follows a dotted name, such as `scenarios.2.weight`."""
        key, *steps, last = name.split(".")
        place = self.values.setdefault(key, {})
        try:
            for step in steps:
                place = place[int(step) if isinstance(place, list) else step]
            place[int(last) if isinstance(place, list) else last] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{name}: the experiment has no such place (lists count from 0)"
            ) from None


def _names_a_function(name: str) -> bool:
    return name.removesuffix(".function") in FUNCTION_KEYS


def _merged(old: Any, new: Any) -> Any:
    """Mappings are merged one level deep. Anything else is replaced."""
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new


def _short_name(key: str, function: object) -> str:
    """A name without its folder, so that a run's copy of a file is the same as the original."""
    return Path(short_name(function)).name.removesuffix(f":{key}")
