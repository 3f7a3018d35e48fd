"""A run's history, which has a row for each generation.

To add a column to history.csv, add a line to `HistoryRow`. Nothing else has to change.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import Any, NamedTuple, TypeVar, cast

from harness.core.game import Game, Scenario
from harness.core.optimiser import Step
from harness.core.results import Best, Individual, Parents

Cell = TypeVar("Cell")


@dataclass(frozen=True)
class Scored:
    """All that is known of a generation once it has been scored. Its row is computed from this."""

    number: int  # from 1
    ranked: Sequence[Individual]  # the fittest first
    new_networks: int  # those of them that had to play, since they had no result to keep
    steps: int  # that were played for it, validation and an optimiser's own games included
    step: Step  # what the optimiser says of it
    champion: Best
    previous: "HistoryRow | None"

    def total(self, name: str, added: int) -> Any:
        """For a column that counts from the start of the run. It stays blank once it has been."""
        before = getattr(self.previous, name) if self.previous else 0
        return None if before is None else before + added

    def mean(self, values: Sequence[float]) -> float:
        """An optimiser that plays by itself has one network, so its mean is of those games."""
        return self.step.own_play.mean_score if self.step.own_play else fmean(values)


def column(compute: Callable[[Scored], Cell]) -> Cell:
    """Declares a column by how its cell is computed. In a run saved without it, that is None."""
    return cast(Cell, field(default=None, metadata={"compute": compute}))


def _frames(now: Scored) -> Any:
    if now.step.own_play:
        return now.step.own_play.frames
    frames = [outcome.frames for network in now.ranked for outcome in network.outcomes]
    return now.total("frames", sum(frames))


def _species_sizes(now: Scored) -> str:
    return " ".join(f"{key}:{size}" for key, size in sorted(now.step.species.items()))


@dataclass(frozen=True)
class HistoryRow:
    """One row of history.csv. docs/reference/run-folders.md says what each column means."""

    generation: int = column(lambda now: now.number)
    best_fitness: float = column(lambda now: now.ranked[0].fitness)
    mean_fitness: float = column(lambda now: now.mean([network.fitness for network in now.ranked]))
    best_score: float = column(lambda now: max([network.score for network in now.ranked]))
    mean_score: float = column(lambda now: now.mean([network.score for network in now.ranked]))
    solvers: int = column(lambda now: sum([network.solved for network in now.ranked]))
    population: int = column(lambda now: len(now.ranked))
    species: int = column(lambda now: len(now.step.species))
    evaluations: int = column(lambda now: now.total("evaluations", len(now.ranked)))
    frames: int = column(_frames)
    species_sizes: str = column(_species_sizes)
    played: int = column(lambda now: now.total("played", now.new_networks))
    steps: int | None = column(lambda now: now.total("steps", now.steps))
    validation_score: float | None = column(lambda now: now.champion.validation_score)

    @classmethod
    def of(cls, scored: Scored) -> "HistoryRow":
        return cls(*[column.metadata["compute"](scored) for column in fields(cls)])

    @property
    def species_members(self) -> dict[int, int]:
        """The size of each species, by its id."""
        pairs = (pair.split(":") for pair in self.species_sizes.split())
        return {int(key): int(size) for key, size in pairs}


class Generation(NamedTuple):
    """What an observer is told after each generation."""

    record: HistoryRow
    game: Game
    scenarios: Sequence[Scenario]
    ranked: Sequence[Individual]  # the fittest first
    champion: Best
    records: Sequence[HistoryRow]  # the run's own list, which goes on growing
    parents: Parents | None = None  # of the next generation's children, if the optimiser breeds

    @property
    def history(self) -> Sequence[HistoryRow]:
        """The records up to this generation."""
        return self.records[: self.record.generation]


def first_solved(history: Sequence[HistoryRow]) -> HistoryRow | None:
    """The first generation in which a network solved the task, if there was one."""
    return next((record for record in history if record.solvers), None)
