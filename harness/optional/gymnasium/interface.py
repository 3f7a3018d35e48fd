"""What an environment gives and takes, as plain data.

It is stored with a champion, which can then be opened without making the environment.
"""

from typing import Annotated

from pydantic import Field

from harness.optional.gymnasium.spaces import MAX_FRAME_RATE
from harness.schema import Settings

MAX_STEPS = 10**9
Names = Annotated[tuple[str, ...], Field(min_length=1)]


class Interface(Settings):
    """One environment's observations, actions and limits."""

    observations: Names  # flattened, as formulas call them
    actions: Names  # each choice or button, or each number of a Box
    first_action: int | None = None  # the first choice's number, if that is not 0
    low: tuple[float, ...] | None = None  # this and the next are a Box's limits
    high: tuple[float, ...] | None = None
    buttons: bool = False  # true for a MultiBinary, in which each action is on or off
    dials: tuple[tuple[int, ...], ...] | None = None  # the values of each part of a MultiDiscrete
    steps: int = Field(ge=1, le=MAX_STEPS)  # after which an episode is cut
    own_steps: int | None = Field(None, ge=1, le=MAX_STEPS)  # the environment's own limit, if any
    frame_rate: int | None = Field(None, ge=1, le=MAX_FRAME_RATE)
    has_chance: bool = True  # whether its trials went otherwise with another seed
    reward_threshold: float | None = None
    reusable: bool = True  # whether an instance forgets its last episode when it is reset
