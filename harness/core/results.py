"""What training produces."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.core.game import Game, Outcome, Scenario
from harness.core.policy import Policy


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
    evaluations: int  # this and frames count from the start of the run
    frames: int
    species_sizes: str  # "id:size id:size"
    played: int | None = None  # evaluations less elites that kept their result; None before 0.2

    @property
    def species_members(self) -> dict[int, int]:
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


class Best(NamedTuple):
    """The champion so far."""

    policy: Policy
    generation: int
    fitness: float
    merit: tuple[float, ...]  # by which it was chosen


class Generation(NamedTuple):
    record: Record
    game: Game
    scenarios: Sequence[Scenario]
    ranked: Sequence[Individual]  # the fittest first
    champion: Best
    records: Sequence[Record]  # the run's own list, which goes on growing

    @property
    def history(self) -> Sequence[Record]:
        """Up to this generation."""
        return self.records[: self.record.generation]


def first_solved(history: Sequence[Record]) -> Record | None:
    return next((record for record in history if record.solvers), None)
