"""The `dqn` block of an experiment file. Names are stable-baselines3's where it has one."""

from itertools import pairwise
from typing import Self

from pydantic import Field, model_validator

from harness.core.game import MAX_SENSORS
from harness.optional.dqn.pixels import Vision, Width
from harness.schema import Settings

MAX_BUFFER_BYTES = 4 * 10**9
MAX_SENSOR_WEIGHTS = 100_000


class Hyperparameters(Settings):
    """The settings of a DQN. docs/reference/dqn.md says what each one means."""

    round_steps: int = Field(ge=1)  # frames in a generation, after which the network is validated
    vision: Vision | None = None  # without it, the network reads the sensors
    hidden: tuple[Width, ...] = Field(max_length=8)
    rewards: dict[str, float] = Field(default_factory=dict)
    gamma: float = Field(0.99, ge=0, le=1)
    n_steps: int = Field(1, ge=1, le=100)
    learning_rate: float = Field(5e-4, gt=0)
    batch_size: int = Field(64, ge=1, le=4096)
    buffer_size: int = Field(100_000, ge=100)
    learning_starts: int = Field(2000, ge=1)
    train_freq: int = Field(4, ge=1)
    target_update_interval: int = Field(500, ge=1)
    exploration_steps: int = Field(30_000, ge=1)
    exploration_final_eps: float = Field(0.01, ge=0, le=1)
    exploration_action_chance: float = Field(0.08, gt=0, lt=1)

    @property
    def side(self) -> int | None:
        """The pictures' width in pixels, or None without vision."""
        return self.vision.side if self.vision else None

    @property
    def stores_frames_once(self) -> bool:
        """The library can share each observation with the step before, but not over n steps."""
        return self.vision is not None and self.n_steps == 1

    @property
    def buffer_bytes(self) -> int:
        """About how much memory a full replay buffer takes."""
        observation = self.vision.frames * self.vision.side**2 if self.vision else 256
        copies = 1 if self.stores_frames_once else 2
        return self.buffer_size * (copies * observation + 20)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.buffer_bytes > MAX_BUFFER_BYTES:
            gigabytes = self.buffer_bytes / 10**9
            raise ValueError(
                f"the replay buffer would take {gigabytes:.1f} GB, over 4; lower buffer_size"
            )
        if self.vision:
            self.vision.shapes(self.hidden)  # which refuses a network that is too large
            return self
        weights = sum(inputs * units for inputs, units in pairwise((MAX_SENSORS, *self.hidden)))
        if weights > MAX_SENSOR_WEIGHTS:
            raise ValueError(f"hidden: more than {MAX_SENSOR_WEIGHTS:,} weights; shrink it")
        return self
