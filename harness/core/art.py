"""How a game says what it looks like. The window and the page only place its pictures."""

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

import numpy as np
from numpy.typing import ArrayLike

from harness.core.game import Episode, Game
from harness.core.policy import Policy, reset
from harness.core.stepping import play_frame
from harness.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image
    from pygame import Surface

FRAME_RATE = 30
Played = TypeVar("Played", bound=Episode)


class Sprite(NamedTuple):
    """A picture from the game's art, placed by its centre."""

    name: str
    x: float
    y: float
    tilt: int = 0  # degrees clockwise
    pose: int = 0


class Art(ABC, Generic[Played]):
    """A game's pictures and words. `Played` is the type of its episodes."""

    size: tuple[int, int]
    frame_rate: int = FRAME_RATE  # frames a second
    draws_itself: ClassVar[bool] = False  # it has only `own_picture`, and no sprites
    playing: ClassVar[str]  # what to count during play, such as "birds alive"
    scrolling: ClassVar[float] = 0  # pixels that the world moves left in a frame
    # A person races the policy on an equal course by `tap`, or opposes it by `steer`.
    person: ClassVar[Literal["races", "opposes"] | None] = None
    score_noun: ClassVar[str]
    ringed: ClassVar[Sequence[int]] = (0,)  # which of its `pieces` mark a followed player
    how_to_read: ClassVar[str] = ""  # what the replay page should say of the picture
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

    def start(self, game: Game, scenario: Any, engine: str = "fast") -> Episode:
        """Begins an episode that a window is to show."""
        return game.start(scenario, engine)

    def marks(self, episode: Played) -> list[Sprite]:
        """What is drawn over the last frame, to show why the episode is over."""
        return []

    def shown_frame(self, episode: Played) -> int:
        """Which frame `scenery` and `pieces` show. After a crash, it is the one that hit."""
        return episode.frames

    def scores(self, episode: Played) -> Sequence[float]:
        """The scores as the scoreboard shows them, from left to right."""
        return [episode.score]

    def scoreboard(self, episode: Played) -> str:
        """The text above the game."""
        return " : ".join(map(str, self.scores(episode)))

    def result(self, outcome: Any) -> str:
        """How an episode went, in words that can follow "it"."""
        return f"scored {outcome.score:,}"

    def label(self, scenario: Any) -> str:
        """A few words that tell this scenario from others."""
        keys = scenario.model_dump(mode="json", exclude={"weight", "seed"}, exclude_none=True)
        return ", ".join(f"{key} {value}" for key, value in keys.items())

    def own_picture(self, episode: Played) -> "Surface | None":
        """The present frame, if the engine draws its own."""
        return None

    def steer(self, episode: Played, direction: int, seated: bool) -> None:
        """Passes on a person's up (-1) or down (1) key. Pressing one takes the seat."""

    def tap(self, episode: Played, pressed: bool) -> None:
        """Plays a person's frame."""

    def trajectory(
        self, game: Game, episode: Played, policy: Policy, frames: int, scenery: bool
    ) -> ArrayLike:
        """Plays for up to so many frames. Each row is the scores, then the sprites' numbers."""
        look = self.scenery if scenery else self.pieces
        reset(policy)
        rows = [trajectory_row(self.scores(episode), look(episode))]
        while not episode.over and episode.frames < frames:
            play_frame(game, episode, policy)
            rows.append(trajectory_row(self.scores(episode), look(episode)))
        return rows


def trajectory_row(scores: Sequence[float], sprites: Sequence[Sprite]) -> list[float]:
    """One frame of a trajectory."""
    row = list(scores)
    for sprite in sprites:
        row += (sprite.x, sprite.y, sprite.tilt, sprite.pose)
    return row


def trajectory_table(scores: Sequence[Any], sprites: Sequence[Sprite]) -> ArrayLike:
    """A whole trajectory, from scores and sprites whose numbers are arrays over the frames."""
    columns = trajectory_row(scores, sprites)
    table = np.empty((len(scores[0]), len(columns)))
    for index, column in enumerate(columns):
        table[:, index] = column
    return table


@runtime_checkable
class Drawable(Protocol):
    """A game that can be shown. It gives `watch`, and the replay on the page."""

    def art(self) -> Art[Any]: ...


def art_of(game: Game) -> Art[Any]:
    """The game's art. A game without any is refused."""
    if not isinstance(game, Drawable):
        raise InputError(f"{game.name} has no art, so it cannot be shown")
    return game.art()
