"""What the rest of the harness asks of a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Protocol, Self

from pydantic import Field

from harness.errors import InputError, unknown
from harness.files.schema import Settings, validate
from harness.seeds import MAX_SEED, Stream, derive

if TYPE_CHECKING:
    from PIL.Image import Image

    from harness.games.proof import Progress, Proof

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
FRAME_RATE = 30
MAX_PICTURE_SIDE = 512


class NoProofError(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"prove does not apply: {reason}. 'evaluate' samples instead")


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
    def _asdict(self) -> dict[str, Any]: ...


class Sprite(NamedTuple):
    """A picture from the game's art, placed by its centre."""

    name: str
    x: float
    y: float
    tilt: int = 0  # degrees clockwise
    pose: int = 0


def film_row(score: Any, sprites: Sequence[Sprite]) -> list[Any]:
    return [score, *(number for sprite in sprites for number in sprite[1:])]


class Episode(ABC):
    """A scenario played one frame at a time."""

    over: bool
    score: int
    frames: int

    @abstractmethod
    def observe(self) -> Sequence[float]:
        """The sensors' values."""

    @abstractmethod
    def act(self, outputs: Sequence[float]) -> None:
        """Plays one frame with a network's outputs."""

    @abstractmethod
    def outcome(self) -> Outcome: ...

    @abstractmethod
    def scenery(self) -> list[Sprite]:
        """What every player of this scenario sees. The same names on every frame."""

    @abstractmethod
    def pieces(self) -> list[Sprite]:
        """What depends on the player, its own piece first. The same names on every frame."""

    @abstractmethod
    def ending(self) -> str:
        """Why the episode is over, in a sentence."""

    def film(self, player: "Player", frames: int, scenery: bool) -> Any:
        """Plays a new episode for up to so many frames, giving a `film_row` for each moment."""
        look = self.scenery if scenery else self.pieces
        rows = [film_row(self.score, look())]
        while not self.over and self.frames < frames:
            self.act(player(self))
            rows.append(film_row(self.score, look()))
        return rows

    def scoreboard(self) -> str:
        return str(self.score)

    def picture(self, side: int) -> Any:
        """A grey square of bytes, for players that see pixels."""
        raise InputError("this game has no picture for a network to see")

    def own_picture(self) -> Any:
        """A pygame surface, if the engine draws its own frames."""
        return None

    def steer(self, direction: int) -> None:  # noqa: B027 (optional)
        """A person's up (-1) or down (1) key, in games that have a seat for one."""


Player = Callable[[Any], Sequence[float]]  # from an Episode to outputs


class Policy(Protocol):
    def start(self) -> Player:
        """A player with a blank memory."""


Referee = Callable[[Policy], Sequence[Outcome]]


class Game(Settings):
    """A game as an experiment sets it up. Its fields are keys of experiments and champions."""

    name: ClassVar[str]
    size: ClassVar[tuple[int, int]]
    scenario_type: ClassVar[type[Scenario]]
    sensor_names: ClassVar[Sequence[str]]
    engines: ClassVar[Sequence[str]] = ("fast",)
    player_noun: ClassVar[str]
    score_noun: ClassVar[str]
    keys_for_people: ClassVar[Sequence[tuple[str, str]]] = ()  # for `watch` to list
    # Scenario keys for the trials on which a study scores each champion.
    standard_options: ClassVar[Mapping[str, Any]] = {}

    network_keys: ClassVar[Sequence[str]]  # the fields that say how a network is wired in
    top_score: ClassVar[int]  # in the standard trials

    sensors: tuple[str, ...]

    @property
    def world(self) -> dict[str, Any]:
        """The settings that make this the same game for any player."""
        return self.model_dump(mode="json", exclude=set(self.network_keys))

    @property
    @abstractmethod
    def output_names(self) -> Sequence[str]: ...

    @abstractmethod
    def start(self, scenario: Any, engine: str = "fast") -> Episode: ...

    @abstractmethod
    def art(self) -> Mapping[str, Sequence["Image"]]:
        """Each sprite's poses, drawn at twice their size in the game."""

    def referee(self, scenarios: Sequence[Any], engine: str = "fast") -> Referee:
        """A function that plays a policy through the scenarios. Games override it for speed."""

        def play(policy: Policy, scenario: Scenario) -> Outcome:
            episode, player = self.start(scenario, engine), policy.start()
            while not episode.over:
                episode.act(player(episode))
            return episode.outcome()

        return lambda policy: [play(policy, scenario) for scenario in scenarios]

    def scenario(self, data: Any, source: object) -> Scenario:
        return validate(self.scenario_type, data, source)

    def trial(self, options: Mapping[str, Any], endless: bool = False) -> Scenario:
        """What `evaluate` and `watch` play, given the user's options."""
        return self.scenario(dict(options), f"options for {self.name}")

    def trials(
        self, stream: Stream, seed: int, episodes: int, options: Mapping[str, Any]
    ) -> list[Scenario]:
        trial = self.trial(options)
        return [trial.drawn(stream, seed, at) for at in range(1 if trial.is_fixed else episodes)]

    def standard_trials(self, stream: Stream, episodes: int) -> list[Scenario]:
        return self.trials(stream, 0, episodes, self.standard_options)

    def baselines(self) -> Sequence["Baseline"]:
        """Players that were not trained, for `compare`."""
        return ()

    def environment(self, pixels: int | None, rewards: Mapping[str, float]) -> Any:
        """A Gymnasium environment without a time limit, and with two actions.

        A policy that learns in it gives one output, which is at least 0 for the second action.
        """
        raise InputError(f"{self.name} has no Gymnasium environment, which DQN needs")

    def caption(self) -> str:
        return self.name

    def summarise(self, outcomes: Sequence[Any]) -> dict[str, Any]:
        return {"mean_score": sum(outcome.score for outcome in outcomes) / len(outcomes)}

    def prove(self, policy: Policy, progress: "Progress | None" = None) -> "Proof":
        raise NoProofError(f"{self.name} has no finite set of states to search")

    def counterexample(self, policy: Policy, choice: int) -> Scenario | None:
        """A scenario that the policy fails, picked by `choice`. None proves that there is none."""
        raise NoProofError(f"{self.name} has no finite set of states to search")

    def check_engine(self, engine: str) -> None:
        if engine not in self.engines:
            raise InputError(f"{self.name}: {unknown('engine', engine, self.engines)}")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        return validate(type(self), {**self.model_dump(), **changes}, f"options for {self.name}")

    def as_data(self) -> dict[str, Any]:
        return {"game": self.name, **self.model_dump(mode="json", exclude_none=True)}


class Baseline(NamedTuple):
    name: str
    game: Game
    policy: Policy
    note: str = ""
