"""All that a game must supply. What it may add is in `extras.py`."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from statistics import median
from typing import Annotated, Any, ClassVar, Protocol, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from harness.core.decision import Amounts, Decision
from harness.core.formula import Program, compile_formulas, written_out
from harness.core.network import Network
from harness.core.pixels import PixelNetwork
from harness.core.policy import Policy, Recorder, checked_policy, reset
from harness.core.seeds import MAX_SEED, Stream, derive
from harness.errors import InputError, blaming, unknown
from harness.schema import Settings, validate

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Summary = dict[str, float]  # of many outcomes. It always has `mean_score`
MAX_SENSORS = 64
MAX_LABEL = 60


class Scenario(Settings):
    """One episode to play. Without a seed, whatever is random in it is drawn afresh each time."""

    weight: float = Field(1.0, gt=0, le=1e9)
    seed: Seed | None = None

    @property
    def is_fixed(self) -> bool:
        """Whether it is the same every time that it is played."""
        return self.seed is not None

    def drawn(self, stream: Stream, *numbers: int) -> Self:
        """A fixed scenario: this one, or the draw of it that the stream and numbers choose."""
        if self.is_fixed:
            return self
        return self.model_copy(update={"seed": derive(stream, *numbers)})


class Outcome(Protocol):
    """How an episode went. Games add fields for fitness functions to use."""

    @property
    def score(self) -> float: ...
    @property
    def frames(self) -> int: ...
    @property
    def passed(self) -> bool: ...


class Episode(Protocol):
    """A scenario played one frame at a time."""

    @property
    def over(self) -> bool: ...
    @property
    def score(self) -> float: ...
    @property
    def frames(self) -> int: ...

    def quantities(self) -> Sequence[float]:
        """The values of the game's `quantities`, from which the harness computes the sensors."""

    def act(self, outputs: Sequence[float]) -> None:
        """Plays one frame, with the move that these outputs stand for."""

    def outcome(self) -> Outcome:
        """How it went, once it is over."""


Outcomes = Sequence[Outcome]
Engine = Callable[[Policy], Outcomes]  # plays a policy through a list of scenarios
BatchEngine = Callable[[Sequence[Policy]], Sequence[Outcomes]]


class Labelled(Settings):
    """A sensor's formula, with the name that diagrams give it."""

    formula: str
    label: str = Field(min_length=1)

    @model_validator(mode="after")
    def _label_is_short(self) -> Self:
        if len(self.label) > MAX_LABEL and self.label != self.formula:
            raise ValueError(f"label: give at most {MAX_LABEL} characters")
        return self


def _as_sensors(given: object) -> object:
    """One sensor alone is a list of one. A number is a formula, and a formula its own label."""
    sensors = []
    for each in given if isinstance(given, list | tuple) else [given]:
        if type(each) not in (str, int, float, dict, Labelled):
            raise ValueError("give a list of names or formulas")
        if isinstance(each, dict):
            each = validate(Labelled, {"label": each.get("formula"), **each}, "")
        sensors.append(each if isinstance(each, Labelled) else str(each))
    return sensors


Sensors = Annotated[tuple[str | Labelled, ...], BeforeValidator(_as_sensors)]


class Game(Settings):
    """A game as an experiment sets it up. Its fields are keys of experiments and champions."""

    name: ClassVar[str]
    scenario_type: ClassVar[type[Scenario]]
    quantities: ClassVar[Sequence[str]]  # what formulas read, besides the `constants`
    shipped_sensors: ClassVar[Mapping[str, str]]  # formulas by name
    quantity_notes: ClassVar[Mapping[str, str]] = {}  # what each means, for an exported function
    scenario_noun: ClassVar[str] = "courses"
    # "lower" or "neither", for any key of `summarise` of which more is not better.
    better: ClassVar[Mapping[str, str]] = {}
    # How a scenario is passed, for a reader. With None, none can be, and so nothing is solved.
    passing: ClassVar[str | None] = "playing to the end"
    network_keys: ClassVar[Sequence[str]] = ("sensors",)  # how a network is wired in
    defining_keys: ClassVar[Sequence[str]] = ()  # that say which game it is, where `name` does not
    found_keys: ClassVar[Sequence[str]] = ()  # that `create` fills in, and only a champion stores
    naming_keys: ClassVar[Sequence[str]] = ()  # that give names to the parts of one such game
    quiet_keys: ClassVar[Sequence[str]] = ()  # stored only if they are not at their defaults

    sensors: Annotated[Sensors, Field(max_length=MAX_SENSORS)]

    @classmethod
    def create(cls, keys: Mapping[str, Any], named: Mapping[str, Path], source: object) -> Self:
        """Sets the game up to be played now. Unlike opening a champion, this may look around.

        Args:
            keys: The game's own.
            named: Those of the keys that the user has named, each with the folder that a path in
                it is relative to. Only these may lead to code being run.
            source: Where the keys came from, for a refusal.
        """
        return validate(cls, dict(keys), source)

    @classmethod
    def unguessable_keys(cls, outputs: int) -> Mapping[str, str]:
        """The keys that an exported network with so many outputs needs, each with an example."""
        return {"sensors": "..."}

    @model_validator(mode="after")
    def _formulas_compile(self) -> Self:
        try:
            _ = self.program
        except ValueError as error:
            raise ValueError(f"sensors: {error}") from None
        return self

    @property
    def title(self) -> str:
        """Which game it is, for a reader. Scores can be compared only where this is the same."""
        return self.name

    @property
    def constants(self) -> Mapping[str, float]:
        """The settings that formulas can read, by name."""
        return {}

    @property
    def has_chance(self) -> bool:
        """Whether seeds have been seen to give different episodes, so that some can be unseen."""
        return True

    @property
    def quantity_names(self) -> Mapping[str, str]:
        """The user's names for any of the `quantities`. Formulas take either."""
        return {}

    @property
    def formulas(self) -> list[str]:
        """Each sensor's formula, or its shipped name."""
        return [each if isinstance(each, str) else each.formula for each in self.sensors]

    @property
    def labels(self) -> list[str]:
        """Each sensor's name for a reader."""
        labels = [each if isinstance(each, str) else each.label for each in self.sensors]
        names = self.quantity_names
        return [names.get(label, label) for label in labels]

    @property
    def meanings(self) -> list[str]:
        """Each sensor's formula with the shipped names written out, so that spelling is ignored."""
        names = {
            key: text for key, text in self.shipped_sensors.items() if key not in self.quantities
        }
        names |= {name: quantity for quantity, name in self.quantity_names.items()}
        return [written_out(formula, names) for formula in self.formulas]

    @property
    def program(self) -> Program:
        """All the sensors, in the form that compiled code runs."""
        return _program(self)

    @property
    @abstractmethod
    def output_names(self) -> Sequence[str]:
        """What each output of a network does."""

    @abstractmethod
    def start(self, scenario: Any, engine: str = "fast") -> Episode:
        """Begins an episode of a fixed scenario. It must always end, and always go alike."""

    def start_shown(self, scenario: Any, engine: str = "fast") -> Episode:
        """As `start`, for an episode that a window is to show."""
        return self.start(scenario, engine)

    def decision(self) -> Decision:
        """How its episodes read the outputs, for the champion's rule and for `export`."""
        return Amounts(["{output}"] * len(self.output_names), "gives the game its outputs")

    def wiring_for(self, outputs: int, activation: str) -> dict[str, Any]:
        """Keys that suit networks with so many outputs and this activation, for any left unset."""
        return {}

    def options_for_outputs(self, outputs: int) -> list[str]:
        """Any options with which it would take so many outputs, for a refusal to offer."""
        present = self.unguessable_keys(len(self.output_names))
        return [
            f"--set {key}={example}"
            for key, example in self.unguessable_keys(outputs).items()
            if key not in present and example != "..."
        ]

    def other_wirings(self) -> Sequence[Mapping[str, object]]:
        """Changes that the owner of a network may have meant, if it scores nothing as it is."""
        return ()

    def idle_keys(self) -> dict[str, str]:
        """The keys that the others leave nothing to do, each with the reason."""
        return {}

    def notes(self, outcomes: Sequence[Any]) -> list[str]:
        """What a user who has just played these episodes might not expect."""
        return []

    def compiled_engine(self, scenarios: Sequence[Any]) -> Callable[[Network], Outcomes] | None:
        """A quicker way to play networks, with the very outcomes that the episodes give."""
        return None

    def engine(self, scenarios: Sequence[Scenario], name: str = "fast") -> Engine:
        """A function that plays any policy through these scenarios, and returns the outcomes."""
        compiled = self.compiled_engine(scenarios) if name == "fast" else None

        def play(policy: Policy) -> Outcomes:
            if not (compiled and isinstance(policy, Network)):
                return [self._stepped(each, name, policy) for each in scenarios]
            return self.traced(compiled(policy), scenarios, policy)

        return play

    def batch_engine(self, scenarios: Sequence[Scenario], name: str = "fast") -> BatchEngine:
        """As `engine`, for many policies at once."""
        play = self.engine(scenarios, name)
        return lambda policies: list(map(play, policies))

    def _stepped(self, scenario: Scenario, engine: str, policy: Policy) -> Outcome:
        """Plays one frame at a time. A policy that might not play so again is recorded."""
        episode = self.start(scenario, engine)
        if isinstance(policy, Network | PixelNetwork):
            outcome = self.play_out(episode, policy)
        else:
            recorder = Recorder(policy, len(self.output_names))
            outcome = self.play_out(episode, recorder)
            policy = recorder.playback()
        self.traced([outcome], [scenario], policy)
        return outcome

    def checked(self, policy: Policy) -> Policy:
        """A user's policy, made to say so if it does not fit. A fitting network is left alone."""
        shape = (len(self.sensors), len(self.output_names))
        if isinstance(policy, Network) and (policy.inputs, policy.outputs) == shape:
            return policy
        return checked_policy(policy, self.output_names)

    def traced(self, outcomes: Outcomes, scenarios: Sequence[Scenario], policy: Policy) -> Outcomes:
        """The same outcomes, each now knowing how to play itself again for its `trace`."""
        for outcome, scenario in zip(outcomes, scenarios, strict=True):
            if isinstance(outcome, Traced):
                outcome.source = (self, scenario, policy)
        return outcomes

    def play_frame(self, episode: Episode, policy: Policy) -> None:
        """Shows the policy the sensors, or a picture if it has a `side`, and plays its move."""
        _play_frame(episode, policy, self.program)

    def play_out(self, episode: Episode, policy: Policy) -> Outcome:
        """Plays a new episode to its end."""
        sensors = self.program
        reset(policy)
        while not episode.over:
            _play_frame(episode, policy, sensors)
        return episode.outcome()

    def check_engine(self, name: str) -> None:
        """Refuses an engine that the game does not have, or that cannot run here."""
        if name != "fast":
            raise InputError(f"{self.name}: {unknown('engine', name, ['fast'])}")

    def scenario(self, data: object, source: object) -> Scenario:
        """A scenario from a user's keys. `source` says where they came from, for a refusal."""
        return validate(self.scenario_type, data, source)

    def unseen(self, options: Mapping[str, object], length: int | None = None) -> list[Scenario]:
        """The kinds of scenario to test on, given the user's keys and a score to stop at."""
        return [self.scenario(dict(options), f"options for {self.name}")]

    def summarise(self, outcomes: Sequence[Any]) -> Summary:
        """The figures that `evaluate` reports and a study compares."""
        return {"mean_score": sum(outcome.score for outcome in outcomes) / len(outcomes)}

    @property
    def world(self) -> dict[str, object]:
        """The settings that make this the same game for any network."""
        return self.model_dump(mode="json", exclude=set(self.network_keys))

    @classmethod
    def comparable(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A run's recorded settings, in the form in which they must stay the same."""
        return {key: cls.defaults()[key] for key in cls.quiet_keys} | dict(settings)

    @classmethod
    def expanded(cls, keys: Mapping[str, Any]) -> dict[str, Any]:
        """These keys, with any that is short for others replaced by those.

        Raises:
            ValueError: The shorthand is wrong, or contradicts a key beside it.
        """
        return dict(keys)

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A copy with some of its keys changed."""
        source = f"options for {self.name}"
        with blaming(source):
            changes = self.expanded(changes)
        return validate(type(self), {**self.model_dump(), **changes}, source)

    def with_options(self, options: Mapping[str, object]) -> tuple[Self, dict[str, object]]:
        """The game as a champion is to play it, and those of the options that are for a scenario.

        The champion's network is wired to this game and its sensors, so those cannot change.
        """
        with blaming(f"options for {self.name}"):
            rest = self.expanded(options)
        name = rest.pop("game", self.name)
        wiring = {"sensors": rest.pop("sensors")} if "sensors" in rest else {}
        if name != self.name or self.changed(wiring) != self:
            raise InputError(f"this network plays {self.title}, wired to: {', '.join(self.labels)}")
        own = set(self.key_names()) - {"sensors"}
        valid = own | set(self.scenario_type.key_names()) - {"weight"}
        valid -= set(self.found_keys)
        invalid = [key for key in rest if key not in valid]
        if invalid:
            raise InputError(f"options for {self.name}: {unknown('option', invalid[0], valid)}")
        changed = self.changed({key: rest[key] for key in rest if key in own})
        for key, reason in changed.idle_keys().items():
            if key in rest:
                raise InputError(f"{key}: {reason}, so it would have no effect; remove it")
        return changed, {key: rest[key] for key in rest if key not in own}

    def as_data(self) -> dict[str, object]:
        """Its keys, as experiments and champions store them."""
        usual = self.defaults()
        quiet = {key for key in self.quiet_keys if getattr(self, key) == usual[key]}
        return {"game": self.name, **self.model_dump(mode="json", exclude_none=True, exclude=quiet)}


def score_spread(outcomes: Outcomes) -> Summary:
    """The median, the lowest and the highest score, for a game's `summarise`."""
    scores = [outcome.score for outcome in outcomes]
    return {
        "median_score": median(scores),
        "lowest_score": min(scores),
        "highest_score": max(scores),
    }


@lru_cache(256)
def _program(game: Game) -> Program:
    names: dict[str, str | float] = {**game.shipped_sensors, **game.constants}
    names |= {name: quantity for quantity, name in game.quantity_names.items()}
    return compile_formulas(game.formulas, game.quantities, names)


def _play_frame(episode: Episode, policy: Policy, sensors: Program) -> None:
    side = getattr(policy, "side", None)
    if not side:
        episode.act(policy(sensors.read(episode.quantities())))
    elif hasattr(episode, "picture"):
        episode.act(policy(episode.picture(side)))
    else:
        raise InputError("this game has no picture for a network to see")


class Traced:
    """Gives an outcome its `trace`, by playing the episode again if that is asked for."""

    source: tuple[Game, Scenario, Policy]

    @cached_property
    def trace(self) -> np.recarray[Any, Any]:
        """A row a frame: the quantities that the policy saw, then the `score` after its move."""
        game, scenario, policy = self.source
        episode = game.start(scenario)
        sensors = game.program
        rows = []
        reset(policy)
        while not episode.over:
            seen = tuple(episode.quantities())
            _play_frame(episode, policy, sensors)
            rows.append((*seen, episode.score))
        taken = (*game.quantities, *game.quantity_names.values())
        score = "score_so_far" if "score" in taken else "score"
        titles = game.quantity_names  # NumPy's word for a field's second name
        fields = [(titles[name], name) if name in titles else name for name in game.quantities]
        return np.rec.array(rows, [(field, float) for field in (*fields, score)])
