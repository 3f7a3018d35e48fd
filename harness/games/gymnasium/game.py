"""An environment's settings, and its side of the `Game` contract."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, PrivateAttr, model_validator

from harness.core.art import Art
from harness.core.decision import Action, Decision, Largest, Switch
from harness.core.game import BatchEngine, Game, Outcomes, Sensors, Summary, score_spread
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.tape import Floats
from harness.errors import InputError
from harness.games.gymnasium.connection import Connection
from harness.games.gymnasium.deciding import (
    choice_rule,
    described_scaling,
    scaling_rule,
    threshold_rule,
)
from harness.games.gymnasium.discovery import discover, library_versions
from harness.games.gymnasium.episode import GymnasiumEpisode, Outcome, QuickEngine, Reset
from harness.games.gymnasium.interface import Interface
from harness.games.gymnasium.naming import alias_of, code_of
from harness.games.gymnasium.spaces import MAX_OBSERVATIONS
from harness.naming import short_name
from harness.schema import Settings, validate
from harness.usercode import trust
from harness.usercode.code import Code

Answer = TypeVar("Answer")
# The activations that are never negative. Their range is taken as 0 to 1, and others' as -1 to 1.
_UNSIGNED = ("sigmoid", "gauss", "hat", "relu", "softplus", "abs", "square", "exp")
_USUAL_RANGE = (-1.0, 1.0)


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


class Gymnasium(Game, _Naming):
    """Any Gymnasium environment. docs/your-own-game.md says what each key means."""

    name = "gymnasium"
    scenario_type = Reset
    scenario_noun = "episodes"
    shipped_sensors: ClassVar[Mapping[str, str]] = {}
    defining_keys = ("env", "env_options", "env_digest", "env_folder")
    found_keys = ("interface",)
    network_keys = ("sensors", "one_output", "threshold", "output_range")

    sensors: Annotated[Sensors, Field(min_length=1, max_length=MAX_OBSERVATIONS)]
    solved_at: float | None = None
    one_output: bool = False  # for two choices
    threshold: float | None = None  # at which that output takes the second
    output_range: tuple[float, float] | None = None  # which is stretched over a Box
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

    @model_validator(mode="after")
    def _actions_fit(self) -> Self:
        interface = self.interface
        sizes = {len(each) for each in (interface.low, interface.high) if each is not None}
        if sizes - {len(interface.actions)} or (interface.low is None) != (interface.high is None):
            raise ValueError("interface: low and high must each have a number for every action")
        if self.one_output and not self._has_two_choices:
            raise ValueError(f"one_output is for two choices, which {self.env} does not have")
        if self.output_range and self.output_range != tuple(sorted(set(self.output_range))):
            raise ValueError("output_range: give the lowest output, and then a higher one")
        return self

    def __hash__(self) -> int:
        return hash((self.env, self.sensors))  # the usual one cannot take `env_options`

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gymnasium) and dict(self) == dict(other)  # by its keys alone

    def ask(self, request: Callable[..., Answer], *arguments: Any) -> Answer:
        """Has the game's process answer a request."""
        return self._connected().ask(self.env_options, request, *arguments)

    def code(self) -> Code:
        return self._connected().code

    def with_code(self, code: Code) -> Self:
        game = self.model_copy()
        game._connection = Connection(code)
        return game

    def versions(self) -> Mapping[str, str]:
        return self.ask(library_versions, self.code().libraries)

    def _connected(self) -> Connection:
        """Code that the user has never named is refused."""
        if not self._connection:
            present = self.create(self.model_dump(), {}, self.title)
            self._require_same_shape(present.interface, "as it is now")
            self._connection = present._connected()
        return self._connection

    def _require_same_shape(self, new: Interface, when: str) -> None:
        old = self.interface
        if (new.observations, new.actions, new.low) != (old.observations, old.actions, old.low):
            raise InputError(
                f"{when}, {self.env} has other observations or actions, so the same network "
                "cannot play it"
            )

    @property
    def title(self) -> str:
        return self.env

    @property
    def quantities(self) -> Sequence[str]:  # type: ignore[override]
        return self.interface.observations

    @property
    def quantity_notes(self) -> Mapping[str, str]:  # type: ignore[override]
        numbered = enumerate(self.quantities)
        return {name: f"number {at} of the flattened observation, from 0" for at, name in numbered}

    @property
    def output_names(self) -> Sequence[str]:
        actions = self.interface.actions
        return actions[1:] if self.one_output else actions

    @property
    def pass_mark(self) -> float | None:
        """The return that passes a scenario, if any does."""
        return self.interface.reward_threshold if self.solved_at is None else self.solved_at

    @property
    def passing(self) -> str | None:  # type: ignore[override]
        return None if self.pass_mark is None else f"a return of at least {self.pass_mark:g}"

    @property
    def world(self) -> dict[str, object]:
        unseen = ("env_digest", "env_folder", "interface")
        return {key: value for key, value in super().world.items() if key not in unseen}

    @property
    def _has_two_choices(self) -> bool:
        return self.interface.low is None and len(self.interface.actions) == 2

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

    def wiring_for(self, outputs: int, activation: str) -> dict[str, Any]:
        low = 0.0 if activation in _UNSIGNED else -1.0
        if self.interface.low is not None:
            return {"output_range": (low, 1.0)}
        if self._has_two_choices and outputs == 1:
            return {"one_output": True, "threshold": (low + 1) / 2}
        return {}

    def idle_keys(self) -> dict[str, str]:
        reasons = {}
        if self.threshold is not None and not self.one_output:
            reasons["threshold"] = "only one output for two choices has a threshold"
        if self.output_range and self.interface.low is None:
            reasons["output_range"] = "the actions are not a Box"
        return reasons

    def action_rule(self) -> Floats:
        """How outputs become an action, as a new array for `decide`."""
        low = self.interface.low
        high = self.interface.high
        if low is not None and high is not None:
            return scaling_rule(self.output_range or _USUAL_RANGE, low, high)
        if self.one_output:
            return threshold_rule(self.threshold or 0.0)
        return choice_rule(len(self.output_names))

    def decision(self) -> Decision:
        interface = self.interface
        if interface.low is not None and interface.high is not None:
            return described_scaling(
                self.output_range or _USUAL_RANGE, interface.low, interface.high
            )
        numbered = enumerate(interface.actions, interface.first_action or 0)
        actions = [Action(number, f"chooses {name}") for number, name in numbered]
        if self.one_output:
            first, second = actions
            return Switch(">=", self.threshold or 0.0, then=second, otherwise=first)
        return Largest(actions)

    def notes(self) -> list[str]:
        return list(self._notes)

    def start(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, scenario, draws=False)

    def start_shown(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, scenario, draws=True)

    def compiled_engine(self, scenarios: Sequence[Reset]) -> QuickEngine:
        return QuickEngine(self, scenarios)

    def batch_engine(self, scenarios: Sequence[Any], name: str = "fast") -> BatchEngine:
        one_by_one = super().batch_engine(scenarios, name)
        quick = QuickEngine(self, scenarios)

        def play(policies: Sequence[Policy]) -> Sequence[Outcomes]:
            networks = [policy for policy in policies if isinstance(policy, Network)]
            if len(networks) < len(policies):
                return one_by_one(policies)
            played = zip(quick.play_all(networks), networks, strict=True)
            return [self.traced(outcomes, scenarios, network) for outcomes, network in played]

        return play

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary:
        summary = super().summarise(outcomes) | {
            **score_spread(outcomes),
            "mean_steps": fmean(outcome.frames for outcome in outcomes),
        }
        if self.passing:
            summary["passed"] = sum(outcome.passed for outcome in outcomes)
        return summary

    def art(self) -> Art[GymnasiumEpisode]:
        from harness.games.gymnasium.art import GymnasiumArt

        return GymnasiumArt(self)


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
