"""All that a game must supply. What it may add is in `extras.py`."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Protocol, Self

from pydantic import Field

from harness.core.seeds import MAX_SEED, Stream, derive
from harness.errors import InputError, unknown
from harness.schema import Settings, validate

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Summary = dict[str, float]

# From sensor values to outputs. One with a memory also has `reset()`, and one that sees
# pictures instead has their `side`.
Policy = Callable[[Sequence[float]], Sequence[float]]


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
    def act(self, outputs: Sequence[float]) -> None: ...
    def outcome(self) -> Outcome: ...


Engine = Callable[[Policy], Sequence[Outcome]]  # plays a policy through a list of scenarios


class Game(Settings):
    """A game as an experiment sets it up. Its fields are keys of experiments and champions."""

    name: ClassVar[str]
    scenario_type: ClassVar[type[Scenario]]
    sensor_names: ClassVar[Sequence[str]]
    top_score: ClassVar[int]  # in its `unseen` scenarios, as studies play them
    network_keys: ClassVar[Sequence[str]] = ("sensors",)  # how a network is wired in

    sensors: tuple[str, ...]

    @property
    @abstractmethod
    def output_names(self) -> Sequence[str]: ...

    @abstractmethod
    def start(self, scenario: Any, engine: str = "fast") -> Episode: ...

    def engine(self, scenarios: Sequence[Any], name: str = "fast") -> Engine:
        """Plays frame by frame. Games override it for speed."""

        def play(policy: Policy, scenario: Scenario) -> Outcome:
            episode = self.start(scenario, name)
            reset(policy)
            while not episode.over:
                play_frame(episode, policy)
            return episode.outcome()

        return lambda policy: [play(policy, scenario) for scenario in scenarios]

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


def reset(policy: Policy) -> None:
    """Blanks its memory, or that of the object whose method it is, as in `network.activate`."""
    if forget := getattr(getattr(policy, "__self__", policy), "reset", None):
        forget()


def play_frame(episode: Episode, policy: Policy) -> None:
    side = getattr(policy, "side", None)
    if side and not hasattr(episode, "picture"):
        raise InputError("this game has no picture for a network to see")
    episode.act(policy(episode.picture(side) if side else episode.observe()))  # type: ignore[attr-defined]
