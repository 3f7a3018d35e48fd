"""An environment's settings, and its side of the `Game` contract."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, JsonValue, model_validator

from harness.core.art import Art
from harness.core.decision import Action, Decision, Largest, Switch
from harness.core.game import Game, Sensors, Summary, score_spread
from harness.core.tape import Floats
from harness.errors import InputError
from harness.files.shell import quoted
from harness.games.gymnasium.deciding import (
    choice_rule,
    described_scaling,
    scaling_rule,
    threshold_rule,
)
from harness.games.gymnasium.discovery import discover, name_code
from harness.games.gymnasium.episode import GymnasiumEpisode, Outcome, QuickEngine, Reset
from harness.games.gymnasium.interface import MAX_OBSERVATIONS, Interface
from harness.games.gymnasium.making import Maker
from harness.schema import Settings, validate
from harness.usercode import trust
from harness.usercode.trust import NamedCode

# The activations that are never negative. Their range is taken as 0 to 1, and others' as -1 to 1.
_UNSIGNED = ("sigmoid", "gauss", "hat", "relu", "softplus", "abs", "square", "exp")
_USUAL_RANGE = (-1.0, 1.0)


class _Naming(Settings):
    """The keys that say which environment it is."""

    env: str
    env_options: dict[str, JsonValue] = Field(default_factory=dict)
    env_digest: Annotated[str, Field(pattern="^[0-9a-f]{16}$")] | None = None  # of its code

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.env.endswith(".py"):
            raise ValueError(f"env: name the class too, as in {self.env}:MyGame")
        if "render_mode" in self.env_options:
            raise ValueError("env_options: render_mode is chosen for you; remove it")
        return self

    @property
    def names_code(self) -> bool:
        return ":" in self.env

    def maker(self) -> Maker:
        """What makes the environment. Code that the user has never named is refused."""
        code = self.trusted_code()
        return _maker(self.env, json.dumps(self.env_options), code and code.placed())

    def trusted_code(self) -> NamedCode | None:
        if not self.names_code:
            return None
        code = trust.recall(self.env, self.env_digest)
        if not code:
            is_file = ".py:" in self.env
            raise InputError(
                f"the game is {self.env}, and playing it would run code that you have not named. "
                f"If you trust it, add --set {quoted(f'env={self.env}')}"
                + (", with the path of that file" if is_file else "")
            )
        return code


class Gymnasium(Game, _Naming):
    """Any Gymnasium environment. docs/your-own-game.md says what each key means."""

    name = "gymnasium"
    scenario_type = Reset
    scenario_noun = "episodes"
    shipped_sensors: ClassVar[Mapping[str, str]] = {}
    defining_keys = ("env", "env_options", "env_digest")
    found_keys = ("interface",)
    network_keys = ("sensors", "one_output", "threshold", "output_range")

    sensors: Annotated[Sensors, Field(min_length=1, max_length=MAX_OBSERVATIONS)]
    solved_at: float | None = None
    one_output: bool = False  # for two choices
    threshold: float | None = None  # at which that output takes the second
    output_range: tuple[float, float] | None = None  # which is stretched over a Box
    interface: Interface

    @classmethod
    def create(cls, keys: Mapping[str, Any], named: Mapping[str, Path], source: object) -> Self:
        """Tries the environment out to find its interface, which gives the default sensors."""
        if "interface" in named:
            raise InputError(f"{source}: interface is read from the environment; remove it")
        given = {key: keys[key] for key in _Naming.key_names() if key in keys}
        naming = validate(_Naming, given, source)
        digest = naming.env_digest if naming.names_code else None
        if naming.names_code and "env" in named:
            code = name_code(naming.env, naming.env_options, named["env"])
            trust.remember(code)
            naming = naming.model_copy(update={"env": code.name})
            digest = code.digest
        naming = naming.model_copy(update={"env_digest": digest})
        interface = _interface(naming.maker())
        found = {"sensors": interface.observations, **keys, **dict(naming), "interface": interface}
        return validate(cls, found, source)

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

    def __getstate__(self) -> dict[Any, Any]:
        """Its code travels with it, to a worker that may be on another machine."""
        return {**super().__getstate__(), "code": trust.recall(self.env, self.env_digest)}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        if state["code"]:
            trust.accept(state["code"])
        super().__setstate__(state)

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
        unseen = ("env_digest", "interface")
        return {key: value for key, value in super().world.items() if key not in unseen}

    @property
    def _has_two_choices(self) -> bool:
        return self.interface.low is None and len(self.interface.actions) == 2

    def changed(self, changes: Mapping[str, object]) -> Self:
        """Other `env_options` may change the interface, but not so that a network no longer fits.

        Another `env` is left for `create` to look at, since only that can take it as named.
        """
        game = super().changed(changes)
        if game.env != self.env or game.env_options == self.env_options:
            return game
        new = _interface(game.maker())
        old = self.interface
        if (new.observations, new.actions, new.low) != (old.observations, old.actions, old.low):
            raise InputError(
                f"with env_options {game.env_options}, {self.env} has other observations or "
                "actions, so the same network cannot play it"
            )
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

    def own_files(self) -> dict[str, bytes]:
        code = self.trusted_code()
        return code.files if code else {}

    def notes(self) -> list[str]:
        code = self.trusted_code()
        if not code or not code.has_been_edited():
            return []
        env = code.home / self.env if ".py:" in self.env else self.env
        return [
            "Your game has been edited, and this played it as it was before. For the edited one, "
            f"add --set {quoted(f'env={env}')}"
        ]

    def start(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, scenario, draws=False)

    def start_shown(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, scenario, draws=True)

    def compiled_engine(self, scenarios: Sequence[Reset]) -> QuickEngine:
        return QuickEngine(self, scenarios)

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


@lru_cache(16)
def _maker(env: str, options: str, code: NamedCode | None) -> Maker:
    """One for each environment, so that its instances are made once and used again."""
    return Maker(env, json.loads(options), code)


_interface = lru_cache(16)(discover)
