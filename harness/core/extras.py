"""What a game may add to `Game`, each for one feature."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    TypeVar,
    runtime_checkable,
)

from numpy.typing import ArrayLike

from harness.core.game import Episode, Game, Outcome, Scenario, play_frame
from harness.core.policy import Policy, reset
from harness.core.proof import NoProofError, Progress, Proof
from harness.errors import InputError

if TYPE_CHECKING:
    from gymnasium import Env
    from PIL.Image import Image
    from pygame import Surface

FRAME_RATE = 30
Played = TypeVar("Played", bound=Episode)


@runtime_checkable
class Provable(Protocol):
    def prove(self, policy: Policy, progress: Progress | None = None) -> Proof: ...

    def counterexample(self, policy: Policy, choice: int) -> Scenario | None:
        """A scenario that the policy fails, picked by `choice`. None proves that there is none."""


@runtime_checkable
class HasEnvironment(Protocol):
    def environment(self, pixels: int | None, rewards: Mapping[str, float]) -> "Env[Any, Any]":
        """With two actions and no time limit. An output of at least 0 takes the second."""


@runtime_checkable
class HasBestFailures(Protocol):
    """For a game whose shipped fitness functions each give one value to all that pass a scenario.

    A study can then end a run that has solved, unless one of these failures is fitter.
    """

    def best_failures(self, scenario: Any, passed: Any) -> Sequence[Outcome]:
        """Outcomes such that no real failure is fitter than them all, by any shipped function.

        `passed` is the outcome of passing the scenario.
        """


class Baseline(NamedTuple):
    name: str
    game: Game
    policy: Policy
    note: str = ""


@runtime_checkable
class HasBaselines(Protocol):
    def baselines(self) -> Sequence[Baseline]:
        """Policies that were not trained, for `compare`."""


class Sprite(NamedTuple):
    """A picture from the game's art, placed by its centre."""

    name: str
    x: float
    y: float
    tilt: int = 0  # degrees clockwise
    pose: int = 0


class Art(ABC, Generic[Played]):
    """How a game looks. The window and the page only place what it gives them."""

    size: ClassVar[tuple[int, int]]
    playing: ClassVar[str]  # what to count during play, such as "birds alive"
    scrolling: ClassVar[float] = 0  # pixels that the world moves left in a frame
    # A person races the policy on an equal course by `tap`, or opposes it by `steer`.
    person: ClassVar[Literal["races", "opposes"] | None] = None
    score_noun: ClassVar[str]
    keys_for_people: ClassVar[Sequence[tuple[str, str]]] = ()
    caption: str
    sprites: Mapping[str, Sequence["Image"]]  # each one's poses, at twice their size in the game

    @abstractmethod
    def scenery(self, episode: Played) -> list[Sprite]:
        """What every player of this scenario sees. The same names on every frame."""

    @abstractmethod
    def pieces(self, episode: Played) -> list[Sprite]:
        """What depends on the player, its own piece first. The same names on every frame."""

    @abstractmethod
    def ending(self, episode: Played) -> str:
        """Why the episode is over, in a sentence."""

    def scores(self, episode: Played) -> Sequence[int]:
        """As the scoreboard shows them, from left to right."""
        return [episode.score]

    def scoreboard(self, episode: Played) -> str:
        return " : ".join(map(str, self.scores(episode)))

    def result(self, outcome: Any) -> str:
        return f"scored {outcome.score:,}"

    def label(self, scenario: Any) -> str:
        keys = scenario.model_dump(mode="json", exclude={"weight", "seed"}, exclude_none=True)
        return ", ".join(f"{key} {value}" for key, value in keys.items())

    def own_picture(self, episode: Played) -> "Surface | None":
        """If the engine draws its own frames."""
        return None

    def steer(self, episode: Played, direction: int, seated: bool) -> None:
        """A person's up (-1) or down (1) key. Pressing one takes the seat."""

    def tap(self, episode: Played, pressed: bool) -> None:
        """Plays a person's frame."""

    def trajectory(self, episode: Played, policy: Policy, frames: int, scenery: bool) -> ArrayLike:
        """Plays for up to so many frames. Each row is the scores, then the sprites' numbers."""
        look = self.scenery if scenery else self.pieces
        reset(policy)
        rows = [trajectory_row(self.scores(episode), look(episode))]
        while not episode.over and episode.frames < frames:
            play_frame(episode, policy)
            rows.append(trajectory_row(self.scores(episode), look(episode)))
        return rows


def trajectory_row(scores: Sequence[float], sprites: Sequence[Sprite]) -> list[float]:
    return [*scores, *(number for sprite in sprites for number in sprite[1:])]


@runtime_checkable
class Drawable(Protocol):
    def art(self) -> Art[Any]: ...


def provable(game: Game) -> Provable:
    if not isinstance(game, Provable):
        raise NoProofError(f"{game.name} has no finite set of states to search")
    return game


def art_of(game: Game) -> Art[Any]:
    if not isinstance(game, Drawable):
        raise InputError(f"{game.name} has no art, so it cannot be shown")
    return game.art()
