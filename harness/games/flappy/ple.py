"""The `ple` engine: the real PyGame Learning Environment, through `act` and `getGameState`."""

import os
import sys
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from harness.core.art import FRAME_RATE
from harness.errors import InputError
from harness.files.reading import shipped
from harness.games.flappy.episode import FlappyEpisode
from harness.games.flappy.rules import Sight
from harness.games.flappy.stepping import Moment, Seen
from harness.quiet import quietly

HOME_PAGE = "https://github.com/ntasfi/PyGame-Learning-Environment"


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


@cache
def environment() -> Any:
    """The process's one PLE, with our patch. Without PLE, the error says how to get it."""
    checkout = os.environ.get("PLE_PATH")
    if checkout:
        folder = Path(checkout).expanduser().resolve()
        if not (folder / "ple" / "ple.py").is_file():
            raise InputError(f"PLE_PATH is {checkout}, which is not a checkout of {HOME_PAGE}")
        sys.path.insert(0, str(folder))
    try:
        with quietly():
            spec = spec_from_file_location(
                "flappy_bird_patch", shipped("patches") / "flappy_bird.py"
            )
            assert spec
            assert spec.loader
            patch = module_from_spec(spec)
            spec.loader.exec_module(patch)
            return patch.headless_environment(FRAME_RATE)
    except ImportError as error:
        raise InputError(
            f"the ple engine needs the PyGame Learning Environment ({error}). Get it from "
            f"{HOME_PAGE} and set PLE_PATH to the checkout, or use --engine fast"
        ) from None
