"""Which environment a game is, and its connection to the code that plays it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, PrivateAttr, model_validator

from harness.core.game import Game
from harness.errors import InputError
from harness.games.gymnasium.connection import Connection
from harness.games.gymnasium.discovery import discover, library_versions
from harness.games.gymnasium.interface import Interface
from harness.games.gymnasium.naming import alias_of, code_of
from harness.naming import short_name
from harness.schema import Settings, validate
from harness.usercode import trust
from harness.usercode.code import Code

Answer = TypeVar("Answer")


class _Naming(Settings):
    """The keys that say which environment it is."""

    env: Annotated[str, BeforeValidator(lambda env: short_name(env) if callable(env) else env)]
    env_options: dict[str, JsonValue] = Field(default_factory=dict)
    env_digest: Annotated[str, Field(pattern="^[0-9a-f]{16}$")] | None = None  # of its code
    env_folder: str | None = None  # where that code lay

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.env.endswith(".py"):
            raise ValueError(f"env: name the class too, as in {self.env}:MyGame")
        if "render_mode" in self.env_options:
            raise ValueError("env_options: render_mode is chosen for you; remove it")
        return self


class ConnectedGame(Game, _Naming):
    """An environment that has been found and tried out."""

    defining_keys = ("env", "env_options", "env_digest", "env_folder")
    found_keys = ("interface",)

    interface: Interface

    _connection: Connection | None = PrivateAttr(None)  # a champion's has none until it plays
    _notes: Sequence[str] = PrivateAttr(())  # on the code that was found for a run or a champion

    @classmethod
    def create(cls, keys: Mapping[str, Any], named: Mapping[str, Path], source: object) -> Self:
        """Tries the environment out to find its interface, which gives the default sensors."""
        if "interface" in named:
            raise InputError(f"{source}: interface is read from the environment; remove it")
        if hasattr(keys.get("env"), "step") and not callable(keys["env"]):
            raise InputError("env is an instance; give its class, or a function that makes one")
        given = {key: keys[key] for key in _Naming.key_names() if key in keys}
        naming = validate(_Naming, given, source)
        named_in = named.get("env")
        # Where some code lay says nothing of code that has been named elsewhere.
        is_same_code = named.get("env_folder") == named_in
        home = naming.env_folder if is_same_code else None
        connection = Connection(code_of(keys["env"], named_in, home, naming.env_digest))
        interface = _interface(connection, naming.env_options)
        connection.gather()
        code = connection.code
        if named_in and code.module:
            has_moved = naming.env_folder != str(code.home)
            trust.allow(code, alias_of(naming.env_folder, naming.env_digest) if has_moved else None)
        found = {
            "env": code.name,
            "env_digest": code.digest if ":" in code.name else None,
            "env_folder": str(code.home) if code.module else None,
            "interface": interface,
        }
        game = validate(cls, {"sensors": interface.observations, **keys, **found}, source)
        game._connection = connection
        game._notes = _notes_on(code, home, naming.env_digest) if home else ()
        return game

    @classmethod
    def unguessable_keys(cls, outputs: int) -> Mapping[str, str]:
        return {"env": "..."}

    @classmethod
    def comparable(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Of the interface only the limit counts, since playing checks the rest. Names do not."""
        limit = {"env_options.max_episode_steps": settings.get("interface.steps")}
        ignored = (*cls.found_keys, *cls.naming_keys)
        return limit | {key: settings[key] for key in settings if not key.startswith(ignored)}

    def __hash__(self) -> int:
        return hash((self.env, self.sensors))  # the usual one cannot take `env_options`

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConnectedGame) and dict(self) == dict(other)  # by its keys alone

    @property
    def title(self) -> str:
        return self.env

    @property
    def world(self) -> dict[str, object]:
        left_out = ("env_digest", "env_folder", "interface")
        return {key: value for key, value in super().world.items() if key not in left_out}

    def ask(self, request: Callable[..., Answer], *arguments: Any, draws: bool = False) -> Answer:
        """Has the game's process answer a request."""
        return self._connected().ask(self.env_options, request, arguments, draws)

    def code(self) -> Code:
        return self._connected().code

    def with_code(self, code: Code) -> Self:
        game = self.model_copy()
        game._connection = Connection(code)
        return game

    def versions(self) -> Mapping[str, str]:
        return self.ask(library_versions, self.code().libraries)

    def with_options(self, options: Mapping[str, object]) -> tuple[Self, dict[str, object]]:
        """`env_options.KEY` changes that one, and keeps the others."""
        rest = dict(options)
        dotted = [key for key in options if key.startswith("env_options.")]
        changes = {key.removeprefix("env_options."): rest.pop(key) for key in dotted}
        whole = rest.get("env_options", self.env_options)
        if changes and isinstance(whole, Mapping):
            rest["env_options"] = {**whole, **changes}
        return super().with_options(rest)

    def changed(self, changes: Mapping[str, object]) -> Self:
        """Other `env_options` may change the interface, but not so that a network no longer fits.

        Another `env` is left for `create` to look at, since only that can take it as named.
        """
        game = super().changed(changes)
        if game.env != self.env:
            return game
        game._connection = self._connection
        game._notes = self._notes
        is_still_to_be_named = "env" in changes and not self._connection
        if game.env_options == self.env_options or is_still_to_be_named:
            return game
        game._connection = self._connected()
        new = _interface(game._connection, game.env_options)
        self._require_same_shape(new, f"with env_options {game.env_options}")
        return game.model_copy(update={"interface": new})

    def _connected(self) -> Connection:
        """Code that the user has never named is refused."""
        if not self._connection:
            present = self.create(self.model_dump(), {}, self.title)
            self._require_same_shape(present.interface, "as it is now")
            self._connection = present._connected()
        return self._connection

    def _require_same_shape(self, new: Interface, when: str) -> None:
        old = self.interface
        shape = {"observations", "actions", "low", "buttons", "dials"}
        if new.model_dump(include=shape) != old.model_dump(include=shape):
            raise InputError(
                f"{when}, {self.env} has other observations or actions, so the same network "
                "cannot play it"
            )


def _notes_on(code: Code, home: str, digest: str | None) -> list[str]:
    """How the code may differ from what a user expects, who has not named it just now."""
    notes = []
    is_elsewhere = str(code.home) != home or not code.folder.is_relative_to(Path.cwd())
    if code.sources and is_elsewhere:
        notes.append(f"This played the game in {code.folder}.")
    if digest not in (None, code.digest):
        notes.append(f"The code of {code.name} has been edited. This played it as it is now.")
    return notes


def _interface(connection: Connection, options: Mapping[str, Any]) -> Interface:
    return validate(Interface, connection.ask(options, discover), connection.code.name)
