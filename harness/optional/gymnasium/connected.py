"""Which environment a game is, and its connection to the code that plays it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, PrivateAttr, model_validator

from harness.core.game import Game, Mark
from harness.errors import InputError
from harness.naming import short_name
from harness.optional.gymnasium.connection import Connection
from harness.optional.gymnasium.discovery import discover, library_versions
from harness.optional.gymnasium.interface import Interface
from harness.optional.gymnasium.naming import alias_of, code_of
from harness.schema import Settings, validate
from harness.usercode import trust
from harness.usercode.code import Code

Answer = TypeVar("Answer")


_Digest = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]


def _env_name(env: object) -> object:
    return short_name(env) if callable(env) else env


class _Naming(Settings):
    """The keys that say which environment it is."""

    env: Annotated[str, BeforeValidator(_env_name), Mark.DEFINING]
    env_options: Annotated[dict[str, JsonValue], Mark.DEFINING] = Field(default_factory=dict)
    env_digest: Annotated[_Digest | None, Mark.DEFINING, Mark.PLACE] = None  # of its code
    env_folder: Annotated[str | None, Mark.DEFINING, Mark.PLACE] = None  # where that code lay

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.env.endswith(".py"):
            raise ValueError(f"env: name the class too, as in {self.env}:MyGame")
        if "render_mode" in self.env_options:
            raise ValueError("env_options: render_mode is chosen for you; remove it")
        return self


class ConnectedGame(Game, _Naming):
    """An environment that has been found and tried out."""

    interface: Annotated[Interface, Mark.FOUND]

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

    def __hash__(self) -> int:
        return hash((self.env, self.sensors))  # the usual one cannot take `env_options`

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConnectedGame) and dict(self) == dict(other)  # by its keys alone

    @property
    def title(self) -> str:
        return self.env

    def ask(self, request: Callable[..., Answer], *arguments: Any, draws: bool = False) -> Answer:
        """Has the game's process answer a request."""
        return self._connected().ask(self.env_options, request, arguments, draws)

    def code(self) -> Code:
        return self._connected().code

    def with_code(self, code: Code) -> Self:
        game = self.model_copy()
        game._connection = Connection(code)
        return game

    def deciding_keys(self) -> Mapping[str, object]:
        """The environment's name and its step limit. Playing checks the rest of its interface."""
        return {"env": short_name(self.env), "env_options.max_episode_steps": self.interface.steps}

    def versions(self) -> Mapping[str, str]:
        return self.ask(library_versions, self.code().libraries)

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
