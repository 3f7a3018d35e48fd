"""All that a game must supply in order to be trained on.

Whatever else it may offer, such as pictures or proofs, is a protocol beside the code that uses it.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from statistics import median
from typing import Annotated, Any, ClassVar, Protocol, Self

from pydantic import Field, model_validator

from harness.core.network import Network
from harness.core.seeds import MAX_SEED, Stream, derive
from harness.core.sensors import Inputs, Sensors
from harness.schema import Settings, validate

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Summary = dict[str, float]  # of many outcomes. It always has `mean_score`
MAX_SENSORS = 64


class Scenario(Settings):
    """One episode to play. Without a seed, whatever is random in it is drawn afresh each time."""

    noun: ClassVar[str] = "courses"  # the game's word for several of them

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
        """The values from which the harness computes the sensors, as `Inputs` lists them."""

    def act(self, outputs: Sequence[float]) -> None:
        """Plays one frame, with the move that these outputs stand for."""

    def outcome(self) -> Outcome:
        """How it went, once it is over."""


Outcomes = Sequence[Outcome]


# Plays networks through some scenarios, and returns the outcomes of each network.
CompiledEngine = Callable[[Sequence[Network]], Sequence[Outcomes]]


class Mark(Enum):
    """Says what one of a game's keys is for, as in `threshold: Annotated[float, Mark.WIRING]`."""

    WIRING = auto()  # how a network is joined to the game, so it goes wherever that network goes
    LABELS = auto()  # names for a reader, which change no result
    DEFINING = auto()  # which game it is, where the game's `name` does not say
    PLACE = auto()  # where its code lay, which changes no result
    FOUND = auto()  # filled in by `create`, and stored only with a champion
    RARE = auto()  # stored only if it is not at its default


class Game(Settings):
    """A game as an experiment sets it up. Its fields are keys of experiments and champions."""

    name: ClassVar[str]  # as the `game` key gives it
    scenario_type: ClassVar[type[Scenario]]
    # How a scenario is passed, for a reader. With None, none can be, and so nothing is solved.
    passing: ClassVar[str | None] = "playing to the end"

    sensors: Annotated[Sensors, Field(max_length=MAX_SENSORS), Mark.WIRING]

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

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A copy with some of its keys changed."""
        return validate(type(self), {**self.model_dump(), **changes}, f"options for {self.name}")

    @property
    def title(self) -> str:
        """Which game it is, for a reader. Scores can be compared only where this is the same."""
        return self.name

    @property
    @abstractmethod
    def inputs(self) -> Inputs:
        """Its `sensors`, with the quantities from which they are computed."""

    @property
    @abstractmethod
    def output_names(self) -> Sequence[str]:
        """What each output of a network does."""

    def scenario(self, data: object, source: object) -> Scenario:
        """A scenario from a user's keys. `source` says where they came from, for a refusal."""
        return validate(self.scenario_type, data, source)

    def unseen(self, options: Mapping[str, object], length: int | None = None) -> list[Scenario]:
        """The kinds of scenario to test on, given the user's keys and a score to stop at."""
        return [self.scenario(dict(options), f"options for {self.name}")]

    @abstractmethod
    def start(self, scenario: Any, engine: str = "fast") -> Episode:
        """Begins an episode of a fixed scenario. It must always end, and always go alike."""

    def compiled_engine(self, scenarios: Sequence[Any]) -> CompiledEngine | None:
        """A quicker way to play networks, with the very outcomes that the episodes give."""
        return None

    def summarise(self, outcomes: Sequence[Any]) -> Summary:
        """The figures that `evaluate` reports and a study compares."""
        return {"mean_score": sum(outcome.score for outcome in outcomes) / len(outcomes)}

    @model_validator(mode="after")
    def _formulas_compile(self) -> Self:
        try:
            _ = self.inputs.program
        except ValueError as error:
            raise ValueError(f"sensors: {error}") from None
        return self


def score_spread(outcomes: Outcomes) -> Summary:
    """The median, the lowest and the highest score, for a game's `summarise`."""
    scores = [outcome.score for outcome in outcomes]
    return {
        "median_score": median(scores),
        "lowest_score": min(scores),
        "highest_score": max(scores),
    }
