"""What the training loop asks of a learner."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from harness.champion import Champion
from harness.experiments.experiment import Experiment
from harness.games.base import Game, Outcome, Policy, Scenario
from harness.seeds import Stream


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


class Performance(NamedTuple):
    """One genome in one generation."""

    key: int
    policy: Policy
    fitness: float
    score: float
    outcomes: Sequence[Outcome]
    passed: bool  # every scenario of this generation
    solved: bool  # every scenario of the goal


class Generation(NamedTuple):
    record: Record
    game: Game
    scenarios: Sequence[Scenario]
    ranked: Sequence[Performance]  # the fittest first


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


def validation_scenarios(scenarios: Sequence[Scenario], draws: int) -> list[Scenario]:
    """The same for every run, and unlike any that is trained or tested on."""
    return [
        scenario.drawn(Stream.VALIDATION, draw, index)
        for draw in range(draws)
        for index, scenario in enumerate(scenarios)
    ]


def origin(experiment: Experiment, generation: int, fitness: float) -> dict[str, Any]:
    seed = experiment.plan.seed
    return {
        "experiment": experiment.name,
        "seed": seed,
        "generation": generation,
        "fitness": fitness,
    }
