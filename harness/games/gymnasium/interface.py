"""What an environment gives and takes, as plain data.

It is stored with a champion, which can then be opened without making the environment.
"""

from typing import Annotated

from pydantic import Field

from harness.schema import Settings

MAX_STEPS = 10**9
Names = Annotated[tuple[str, ...], Field(min_length=1)]


class Interface(Settings):
    """One environment's observations, actions and limits."""

    observations: Names  # flattened, as formulas call them
    actions: Names  # each choice, or each number of a Box
    first_action: int | None = None  # the first choice's number, if that is not 0
    low: tuple[float, ...] | None = None  # this and the next are a Box's limits
    high: tuple[float, ...] | None = None
    steps: int = Field(ge=1, le=MAX_STEPS)  # after which an episode is cut
    reward_threshold: float | None = None
    reusable: bool = True  # whether an instance forgets its last episode when it is reset
