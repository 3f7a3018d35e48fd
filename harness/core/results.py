"""What training produces."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from harness.core.game import Outcome
from harness.core.policy import Policy

# For each child that is bred from a generation, by its key: the keys of its two parents.
Parents = Mapping[int, tuple[int, int]]


class Individual(NamedTuple):
    """One network in one generation."""

    key: int
    policy: Policy
    fitness: float
    score: float
    outcomes: Sequence[Outcome]
    passed: bool  # every scenario of this generation
    solved: bool  # every scenario of the goal


class Merit(NamedTuple):
    """What a champion is chosen by. The fields are compared in order, and the higher wins."""

    solves: bool
    value: float
    tie_break: float = 0


class Best(NamedTuple):
    """The champion so far."""

    policy: Policy
    generation: int
    fitness: float
    merit: Merit
    validation_score: float | None = None


class Stop(StrEnum):
    """Why training stopped."""

    GENERATIONS = "generations"  # it used up this budget
    NETWORKS = "networks"  # or this one
    SETTLED = "settled"  # nothing that a study compares could change
    OBSERVER = "observer"
    THRESHOLD = "threshold"  # the INI's fitness_threshold
    EXTINCTION = "extinction"
    CONVERGENCE = "convergence"  # the experiment's stop_when_passing
    PROOF = "proof"


class Ending(NamedTuple):
    """Why training stopped, as a value for code and as text for people."""

    stop: Stop
    text: str
