"""A flight: its scenario, its conditions, and the record of how it went."""

from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from harness.core.game import Scenario
from harness.core.sensors import Inputs
from harness.core.stepping import Traced
from harness.core.tape import Ints
from harness.games.flappy.rules import Course

MAX_PIPES = 10**12
MAX_GAPS = 10_000
BATCH = 1024
SPARE_TOPS = 4  # pipes are placed ahead of the bird


class Conditions(NamedTuple):
    """What all the flights of one game share."""

    course: Course
    top_range: tuple[int, int]  # of a random gap, both ends included
    inputs: Inputs
    rule: int  # by which outputs mean a flap, as `deciding.py` numbers them
    threshold: float


class Goal(NamedTuple):
    """A flight ends once the bird has this score, and has left so many pipes behind."""

    score: int
    behind: int

    def is_met(self, score: int, behind: int) -> bool:
        return score >= self.score and behind >= self.behind


class Flight(Scenario):
    """Either the listed `gaps` (the y of each gap's top), or so many random `pipes`."""

    gaps: tuple[Annotated[int, Field(ge=0)], ...] | None = Field(
        None, min_length=1, max_length=MAX_GAPS
    )
    pipes: int | None = Field(None, ge=1, le=MAX_PIPES)
    # A point is scored early in a pipe. The paper stops there, before the bird is through.
    until: Literal["point", "behind"] = "point"

    @model_validator(mode="after")
    def _gaps_or_pipes(self) -> Self:
        if (self.gaps is None) == (self.pipes is None):
            raise ValueError("give either gaps (a list of tops) or pipes (a number), not both")
        return self

    @property
    def is_fixed(self) -> bool:
        return self.gaps is not None or super().is_fixed

    @property
    def length(self) -> int:
        """How many pipes it has."""
        return len(self.gaps) if self.gaps else self.pipes or 0

    @property
    def goal(self) -> Goal:
        return Goal(score=self.length, behind=self.length if self.until == "behind" else 0)


class Tops:
    """A flight's tops without end: after the listed gaps, the last repeats. It can be copied."""

    def __init__(self, flight: Flight, low: int, high: int) -> None:
        self.gaps = flight.gaps
        self.range = (low, high)
        self.generator = None if flight.gaps else np.random.default_rng(flight.seed)
        self.waiting: list[int] = []

    def batch(self) -> Ints:
        """The next tops: `BATCH` random ones, or all that are listed and some to spare."""
        if self.generator:
            return self.generator.integers(*self.range, BATCH, endpoint=True)
        assert self.gaps
        tops = self.gaps + self.gaps[-1:] * SPARE_TOPS
        self.gaps = self.gaps[-1:]
        return np.array(tops, np.int64)

    def __next__(self) -> int:
        self.waiting = self.waiting or self.batch()[::-1].tolist()
        return self.waiting.pop()


class _Outcome(NamedTuple):
    score: int
    frames: int
    died: bool
    pipes: int  # in the scenario
    y: int  # this and the next two describe the moment after the last frame
    gap_top: int
    opening: int
    flaps: int = 0  # frames on which it chose to flap


class Outcome(_Outcome, Traced):
    """How a flight went. This is what a fitness function is given."""

    @property
    def passed(self) -> bool:
        return not self.died

    @property
    def distance(self) -> int:
        """The paper's TD, which counts a fatal frame but not a winning one."""
        return self.frames if self.died else self.frames - 1

    @property
    def delta_y(self) -> float:
        """The paper's ΔY: how far from the centre of the next gap the bird died."""
        return abs(self.y - (self.gap_top + self.opening / 2)) if self.died else 0.0
