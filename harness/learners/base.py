"""What the training loop asks of a learner."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from harness.champion import Champion
from harness.games.base import Game, Outcome, Scenario
from harness.networks.network import Network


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


class Performance(NamedTuple):
    """One genome in one generation."""

    key: int
    network: Network
    fitness: float
    score: float
    outcomes: Sequence[Outcome]
    passed: bool  # every scenario of this generation
    solved: bool  # every scenario of the goal


class Generation(NamedTuple):
    record: Record
    game: Game
    scenarios: Sequence[Scenario]
    ranked: Sequence[Performance]  # the fittest first; empty for a learner with no population


class Learner(Protocol):
    @property
    def champion(self) -> Champion | None: ...

    @property
    def ended(self) -> str | None:
        """Why no generation can follow, once that is so."""

    def advance(self) -> Generation: ...

    def state(self) -> dict[str, Any]:
        """All that is needed to go on, as JSON data."""

    def restore(self, state: dict[str, Any]) -> None: ...
