"""What training produces."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from harness.core.game import Game, Outcome, Scenario
from harness.core.policy import Policy

# For each child that is bred from a generation, by its key: the keys of its two parents.
Parents = Mapping[int, tuple[int, int]]


class Record(NamedTuple):
    """One row of history.csv."""

    generation: int  # from 1
    best_fitness: float
    mean_fitness: float
    best_score: float
    mean_score: float
    solvers: int
    population: int
    species: int
    evaluations: int  # this, `frames`, `played` and `steps` count from the start of the run
    frames: int
    species_sizes: str  # "id:size id:size"
    played: int  # the evaluations, less those of elites that kept their result
    steps: int | None = None  # all that were really played, validation too; unknown in older runs
    validation_score: float | None = None  # the champion's, if it was chosen by one

    @property
    def species_members(self) -> dict[int, int]:
        """The size of each species, by its id."""
        pairs = (pair.split(":") for pair in self.species_sizes.split())
        return {int(key): int(size) for key, size in pairs}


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


class Generation(NamedTuple):
    """What an observer is told after each generation."""

    record: Record
    game: Game
    scenarios: Sequence[Scenario]
    ranked: Sequence[Individual]  # the fittest first
    champion: Best
    records: Sequence[Record]  # the run's own list, which goes on growing
    parents: Parents | None = None  # of the next generation's children, if the optimiser breeds

    @property
    def history(self) -> Sequence[Record]:
        """The records up to this generation."""
        return self.records[: self.record.generation]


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


def first_solved(history: Sequence[Record]) -> Record | None:
    """The first generation in which a network solved the task, if there was one."""
    return next((record for record in history if record.solvers), None)
