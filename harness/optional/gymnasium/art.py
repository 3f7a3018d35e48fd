"""An environment's own pictures, from its `render`."""

from functools import cached_property
from typing import TYPE_CHECKING

from harness.core.art import Art, Sprite
from harness.core.game import Game
from harness.optional.gymnasium.actions import GameWithActions
from harness.optional.gymnasium.episode import GymnasiumEpisode, Outcome, PassMark, Reset
from harness.optional.gymnasium.pictures import picture_size, shown_picture

if TYPE_CHECKING:
    from pygame import Surface

SHARP_HEIGHT = 320  # a smaller picture is first enlarged without smoothing


class GymnasiumArt(Art[GymnasiumEpisode]):
    """A game's own pictures. There are no sprites, so it shows one player at a time."""

    draws_itself = True
    playing = "playing"
    score_noun = "points"

    def __init__(self, game: GameWithActions, mark: PassMark | None) -> None:
        self.game = game
        self.mark = mark
        self.caption = game.env
        self.sprites = {}
        self.frame_rate = game.interface.frame_rate or self.frame_rate

    @cached_property
    def size(self) -> tuple[int, int]:  # type: ignore[override]
        return self.game.ask(picture_size, draws=True)

    def start(self, game: Game, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self.game, self.mark, scenario, draws=True)

    def own_picture(self, episode: GymnasiumEpisode) -> "Surface":
        import pygame

        frame = self.game.ask(shown_picture, draws=True)
        factor = max(1, SHARP_HEIGHT // len(frame))
        rows = frame.repeat(factor, axis=0).repeat(factor, axis=1) if factor > 1 else frame
        columns = rows.swapaxes(0, 1)
        picture = pygame.Surface(columns.shape[:2], depth=32)
        pygame.surfarray.blit_array(picture, columns)
        return picture

    def scenery(self, episode: GymnasiumEpisode) -> list[Sprite]:
        return []

    def pieces(self, episode: GymnasiumEpisode) -> list[Sprite]:
        return []

    def scoreboard(self, episode: GymnasiumEpisode) -> str:
        return f"{round(episode.score):,}"

    def ending(self, episode: GymnasiumEpisode) -> str:
        return f"It {self.result(episode.outcome())}"

    def result(self, outcome: Outcome) -> str:
        score = f"had a return of {outcome.score:,.6g}"
        if self.mark:
            verdict = "passed" if outcome.passed else "failed"
            needed = f"where {self.mark.score:,g} passes"
            score = f"{verdict} with a return of {outcome.score:,.6g}, {needed}"
        if outcome.terminated:
            return f"{score}; the game ended at step {outcome.frames:,}"
        return f"{score}; it reached the limit of {outcome.frames:,} steps"
