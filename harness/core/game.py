"""All that a game must supply. What it may add is in `extras.py`."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any, ClassVar, Protocol, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from harness.core.formula import Program, compile_formulas
from harness.core.network import Network
from harness.core.pixels import PixelNetwork
from harness.core.policy import Policy, Recorder, reset
from harness.core.seeds import MAX_SEED, Stream, derive
from harness.errors import InputError, unknown
from harness.schema import Settings, validate

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Summary = dict[str, float]


class Scenario(Settings):
    """One episode to play. Without a seed, whatever is random in it is drawn afresh each time."""

    weight: float = Field(1.0, gt=0, le=1e9)
    seed: Seed | None = None

    @property
    def is_fixed(self) -> bool:
        return self.seed is not None

    def drawn(self, stream: Stream, *numbers: int) -> Self:
        if self.is_fixed:
            return self
        return self.model_copy(update={"seed": derive(stream, *numbers)})


class Outcome(Protocol):
    """How an episode went. Games add fields for fitness functions to use."""

    @property
    def score(self) -> int: ...
    @property
    def frames(self) -> int: ...
    @property
    def passed(self) -> bool: ...


class Episode(Protocol):
    """A scenario played one frame at a time."""

    over: bool
    score: int
    frames: int

    def observe(self) -> Sequence[float]: ...
    def quantities(self) -> Sequence[float]: ...
    def act(self, outputs: Sequence[float]) -> None: ...
    def outcome(self) -> Outcome: ...


Outcomes = Sequence[Outcome]
Engine = Callable[[Policy], Outcomes]  # plays a policy through a list of scenarios


class Labelled(Settings):
    formula: str
    label: str = Field(min_length=1, max_length=60)


def _as_sensors(given: object) -> object:
    """One alone is a list of one, and a number is a formula."""
    sensors = []
    for each in given if isinstance(given, list | tuple) else [given]:
        if type(each) not in (str, int, float, dict, Labelled):
            raise ValueError("give a list of names or formulas")
        if isinstance(each, dict):
            each = validate(Labelled, {"label": each.get("formula"), **each}, "")
        sensors.append(each if isinstance(each, Labelled) else str(each))
    return sensors


class Game(Settings):
    """A game as an experiment sets it up. Its fields are keys of experiments and champions."""

    name: ClassVar[str]
    scenario_type: ClassVar[type[Scenario]]
    quantities: ClassVar[Sequence[str]]  # what formulas read, besides the `constants`
    shipped_sensors: ClassVar[Mapping[str, str]]  # formulas by name
    passing: ClassVar[str] = "playing to the end"  # how a scenario is passed, for a reader
    network_keys: ClassVar[Sequence[str]] = ("sensors",)  # how a network is wired in

    sensors: Annotated[
        tuple[str | Labelled, ...], BeforeValidator(_as_sensors), Field(max_length=64)
    ]

    @model_validator(mode="after")
    def _formulas_compile(self) -> Self:
        try:
            _ = self.program
        except ValueError as error:
            raise ValueError(f"sensors: {error}") from None
        return self

    @property
    def constants(self) -> Mapping[str, float]:
        return {}

    @property
    def formulas(self) -> list[str]:
        return [each if isinstance(each, str) else each.formula for each in self.sensors]

    @property
    def labels(self) -> list[str]:
        return [each if isinstance(each, str) else each.label for each in self.sensors]

    @property
    def program(self) -> Program:
        return _program(self)

    @property
    @abstractmethod
    def output_names(self) -> Sequence[str]: ...

    @abstractmethod
    def start(self, scenario: Any, engine: str = "fast") -> Episode: ...

    def compiled_engine(self, scenarios: Sequence[Any]) -> Callable[[Network], Outcomes] | None:
        """A quicker way to play networks, with the very outcomes that the episodes give."""
        return None

    def engine(self, scenarios: Sequence[Scenario], name: str = "fast") -> Engine:
        compiled = self.compiled_engine(scenarios) if name == "fast" else None

        def play(policy: Policy) -> Outcomes:
            if not (compiled and isinstance(policy, Network)):
                return [self._stepped(each, name, policy) for each in scenarios]
            outcomes = compiled(policy)
            for outcome, scenario in zip(outcomes, scenarios, strict=True):
                if isinstance(outcome, Traced):
                    outcome.source = self, scenario, policy
            return outcomes

        return play

    def _stepped(self, scenario: Scenario, engine: str, policy: Policy) -> Outcome:
        """Plays one frame at a time. Any policy but a network may not play the same again."""
        episode = self.start(scenario, engine)
        if isinstance(policy, Network | PixelNetwork):
            outcome = play_out(episode, policy)
        else:
            recorder = Recorder(policy, len(self.output_names))
            outcome = play_out(episode, recorder)
            policy = recorder.replay()
        if isinstance(outcome, Traced):
            outcome.source = self, scenario, policy
        return outcome

    def check_engine(self, name: str) -> None:
        if name != "fast":
            raise InputError(f"{self.name}: {unknown('engine', name, ['fast'])}")

    def scenario(self, data: object, source: object) -> Scenario:
        return validate(self.scenario_type, data, source)

    def unseen(self, options: Mapping[str, object], length: int | None = None) -> list[Scenario]:
        """The kinds of scenario to test on, given the user's keys and a score to stop at."""
        return [self.scenario(dict(options), f"options for {self.name}")]

    def summarise(self, outcomes: Sequence[Any]) -> Summary:
        return {"mean_score": sum(outcome.score for outcome in outcomes) / len(outcomes)}

    @property
    def world(self) -> dict[str, object]:
        """The settings that make this the same game for any network."""
        return self.model_dump(mode="json", exclude=set(self.network_keys))

    def changed(self, changes: Mapping[str, object]) -> Self:
        return validate(type(self), {**self.model_dump(), **changes}, f"options for {self.name}")

    def as_data(self) -> dict[str, object]:
        return {"game": self.name, **self.model_dump(mode="json", exclude_none=True)}


@lru_cache(256)
def _program(game: Game) -> Program:
    names: dict[str, str | float] = {**game.shipped_sensors, **game.constants}
    return compile_formulas(game.formulas, game.quantities, names)


def play_frame(episode: Episode, policy: Policy) -> None:
    side = getattr(policy, "side", None)
    if side and not hasattr(episode, "picture"):
        raise InputError("this game has no picture for a network to see")
    episode.act(policy(episode.picture(side) if side else episode.observe()))  # type: ignore[attr-defined]


def play_out(episode: Episode, policy: Policy) -> Outcome:
    reset(policy)
    while not episode.over:
        play_frame(episode, policy)
    return episode.outcome()


class Traced:
    """Gives an outcome its `trace`, by playing the episode again if that is asked for."""

    source: tuple[Game, Scenario, Policy]

    @cached_property
    def trace(self) -> np.recarray[Any, Any]:
        """A row a frame: the quantities that the policy saw, then the `score` after its move."""
        game, scenario, policy = self.source
        episode, rows = game.start(scenario), []
        reset(policy)
        while not episode.over:
            seen = tuple(episode.quantities())
            play_frame(episode, policy)
            rows.append((*seen, episode.score))
        return np.rec.array(rows, [(name, float) for name in (*game.quantities, "score")])
