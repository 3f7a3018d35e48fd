"""PLE's other games as Gymnasium environments. Their rules and rewards are untouched."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
import pygame
from ple import PLE, games

MAX_DRAWS = 100


class PleGame(gymnasium.Env[Any, Any]):
    """The observation is the game's state. The actions are its keys, and then doing nothing."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(self, name: str, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode = render_mode
        self.game = getattr(games, name)(**options)
        self.ple = PLE(self.game, fps=self.metadata["render_fps"])
        self.keys = self.ple.getActionSet()
        self.action_names = [*self.game.actions, "nothing"]
        self.action_space = gymnasium.spaces.Discrete(len(self.keys))
        number = gymnasium.spaces.Box(-np.inf, np.inf, (), np.float64)
        self.observation_space = gymnasium.spaces.Dict([(key, number) for key in self._state()])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, float], dict[str, Any]]:
        self.game.rng.seed(seed)  # in place, as the game's pieces share it
        for _ in range(MAX_DRAWS):  # WaterWorld can draw a pond with nothing good in it
            self.ple.reset_game()
            if not self.ple.game_over():
                break
        return self._state(), {}

    def step(self, action: int) -> tuple[dict[str, float], float, bool, bool, dict[str, Any]]:
        reward = self.ple.act(self.keys[action])
        return self._state(), reward, self.ple.game_over(), False, {}

    def render(self) -> Any:
        return pygame.surfarray.array3d(self.game.screen).swapaxes(0, 1)

    def _state(self) -> dict[str, float]:
        """Its numbers. A list has no fixed length, so of WaterWorld's only the nearest counts."""
        state = self.game.getGameState()
        numbers = {key: value for key, value in state.items() if not isinstance(value, list | dict)}
        return numbers | _nearest_creeps(state)


def _nearest_creeps(state: Mapping[str, Any]) -> dict[str, float]:
    nearest = {}
    for kind, places in state.get("creep_pos", {}).items():
        x, y = places[np.argmin(state["creep_dist"][kind])] if places else (-1, -1)
        nearest[f"{kind.lower()}_creep_x"] = x
        nearest[f"{kind.lower()}_creep_y"] = y
    return nearest
