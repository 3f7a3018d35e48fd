"""The `ple` engine: the real PyGame Learning Environment, through `act` and `getGameState`."""

import os
from functools import cache
from typing import Any
from unittest.mock import patch

from harness.core.art import FRAME_RATE
from harness.games.flappy.episode import FlappyEpisode
from harness.games.flappy.rules import Sight
from harness.games.flappy.stepping import Moment, Seen
from harness.games.ple_patches import ple_patch
from harness.quiet import quietly


class PleEpisode(FlappyEpisode):
    """A flight in the real game. All share one PLE, so only the newest can be played."""

    def _begin(self) -> Seen:
        self.ple = environment()
        self.ple.game.configure(self.tops, *self.course)
        self.ple.reset_game()
        return self._read(self._look())

    def _advance(self, flap: bool) -> Moment:
        # The reward for a point on a fatal frame is negative, so it does not count.
        scored = self.ple.act(self.ple.game.actions["up"] if flap else None) > 0
        sight = self._look()
        left_a_pipe = sight.distance > self.sight.distance
        return (
            self._read(sight),
            self.score + scored,
            self.behind + left_a_pipe,
            self.ple.game_over(),
        )

    def _look(self) -> Sight:
        state = self.ple.getGameState()
        return Sight(
            y=int(state["player_y"]),
            velocity=int(state["player_vel"]),
            thrusting=state["player_thrusting"],
            distance=state["next_pipe_dist_to_player"],
            top=state["next_pipe_top_y"],
            following_top=state["next_next_pipe_top_y"],
        )

    def pipes(self) -> list[tuple[float, int]]:
        return [(pipe.x, pipe.gap_start) for pipe in self.ple.game.pipe_group]


class ShownPleEpisode(PleEpisode):
    """Keeps the last frame's picture, since PLE draws a crash only after moving on from it."""

    def _advance(self, flap: bool) -> Moment:
        self.screen_before = self.ple.game.screen.copy()
        return super()._advance(flap)

    def screen(self) -> Any:
        """PLE's own picture of this frame, or of the one that hit."""
        return self.screen_before if self.died else self.ple.game.screen


@cache
def environment() -> Any:
    """The process's one PLE, with our patch. Without PLE, the error says how to get it."""
    # These stay set. SDL's audio thread reads the environment as it starts, and crashes if that
    # is being changed.
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    flappy_bird = ple_patch("flappy_bird")
    import pygame

    if not pygame.display.get_init():  # PLE needs a display only while it loads its pictures
        with patch.dict(os.environ, SDL_VIDEODRIVER="dummy"):
            pygame.display.init()
    with quietly():
        return flappy_bird.environment(FRAME_RATE)
