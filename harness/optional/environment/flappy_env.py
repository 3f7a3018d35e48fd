"""Flappy Bird as a Gymnasium environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from harness.core.formula_analysis import bounds
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, require_between, unknown
from harness.games.flappy.game import Flappy
from harness.games.flappy.rules import ENTRY_X, HEIGHT, velocities
from harness.optional.environment.silhouette import MAX_PICTURE_SIDE, silhouette
from harness.schema import Settings, validate

DEFAULT_SENSORS = ("offset", "speed", "distance", "thrusting", "gap_height")
DEFAULT_SIDE = 84


class Rewards(Settings):
    """What the environment pays."""

    alive: float = 0.1  # each frame survived
    point: float = 1.0  # on top of that
    crash: float = -1.0  # instead of both


class FlappyEnv(gymnasium.Env[NDArray[Any], int]):
    """Actions are 0 (rest) and 1 (flap).

    The observation is the sensors' values, or with `pixels` a grey square picture of that side.
    Death terminates. Scoring `pipes`, or leaving the last of `options["gaps"]` behind, truncates.
    Other keywords are the game's, such as `course`, `opening` and `gravity`.
    """

    def __init__(
        self,
        sensors: Sequence[object] | None = None,
        pixels: int | bool | None = None,
        rewards: Mapping[str, float] | None = None,
        pipes: int = 10_000,
        render_mode: str | None = None,
        **game: object,
    ) -> None:
        if pixels and sensors:
            raise InputError("FlappyNeat-v0: give sensors or pixels, not both")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(unknown("render_mode", render_mode, self.metadata["render_modes"]))
        self.game = validate(
            Flappy, {"sensors": sensors or DEFAULT_SENSORS, **game}, "FlappyNeat-v0"
        )
        self.rewards = validate(Rewards, dict(rewards or {}), "rewards")
        self.flight = self.game.scenario({"pipes": pipes}, "FlappyNeat-v0")
        self.side = DEFAULT_SIDE if pixels is True else pixels
        self.render_mode = render_mode
        self.action_space = Discrete(2)  # type: ignore[assignment]
        if self.side:
            require_between("pixels", self.side, 8, MAX_PICTURE_SIDE)
            self.observation_space = Box(0, 255, (self.side, self.side, 1), np.uint8)
        else:
            self.observation_space = _sensor_space(self.game)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        super().reset(seed=seed)
        if options and options.get("gaps") is not None:
            gaps = np.asarray(options["gaps"]).tolist()
            flight = self.game.scenario({"gaps": gaps, "until": "behind"}, "options")
        else:
            flight = self.flight.model_copy(update={"seed": int(self.np_random.integers(MAX_SEED))})
        self.episode = self.game.start(flight)
        return self._observation(), self._info()

    def step(self, action: int) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        if action not in (0, 1):
            raise InputError(f"the action is {action!r}; give 0 to rest or 1 to flap")
        episode = self.episode
        rewards = self.rewards
        score = self.episode.score
        episode.play(bool(action))
        died = episode.died
        reward = rewards.crash if died else rewards.alive + rewards.point * (episode.score - score)
        return self._observation(), reward, died, episode.over and not died, self._info()

    def _observation(self) -> NDArray[Any]:
        if self.side:
            return silhouette(self.episode, self.side)[:, :, None]
        return self.episode.readings.astype(np.float32)

    def _info(self) -> dict[str, Any]:
        y, velocity, _, distance, top, _ = self.episode.seen
        return {
            "bird_y": y,
            "bird_velocity": velocity,
            "pipe_distance": (distance * 1e6 + 0.5) // 1 / 1e6,  # round() is slower than the frame
            "gap_top": top,
            "score": self.episode.score,
        }


def _sensor_space(game: Flappy) -> Box:
    ranges = {
        "bird_y": (-2 * game.flap_power, HEIGHT),
        "bird_velocity": velocities(game.conditions.course),
        "thrusting": (0, 1),
        "pipe_distance": (0, ENTRY_X),
        "gap_top": (0, game.lowest_top),
        "following_top": (0, game.lowest_top),
    }
    limits = bounds(game.inputs.program, [ranges[name] for name in game.inputs.quantities])
    largest = float(np.finfo(np.float32).max)
    low, high = np.clip(limits, -largest, largest).astype(np.float32).T
    return Box(low, high + (high == low))  # Gymnasium warns about a constant's empty range
