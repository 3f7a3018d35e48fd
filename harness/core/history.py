"""A run's history, which has a row for each generation.

To add a column to history.csv, add a line to `HistoryRow`. Nothing else has to change.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import NamedTuple, TypeVar, cast

from harness.core.game import Game, Scenario
from harness.core.results import Best, Individual, Parents

Cell = TypeVar("Cell")


@dataclass(frozen=True)
class Scored:
    """All that is known of a generation once it has been scored. Its row is computed from this."""

    number: int  # from 1
    ranked: Sequence[Individual]  # the fittest first
    new_networks: int  # those of them that had to play, since they had no result to keep
    frames: int  # in their training scenarios, or in an optimiser's own games
    steps: int  # all that were really played, validation included
    species: Mapping[int, int]  # the size of each, by its id
    own_score: float | None  # the mean of an optimiser's own games, if it plays by itself
    champion: Best

    def mean(self, values: Sequence[float]) -> float:
        """An optimiser that plays by itself has one network, so its mean is of those games."""
        return fmean(values) if self.own_score is None else self.own_score


def column(compute: Callable[[Scored], Cell], *, is_total: bool = False) -> Cell:
    """Declares a column by how its cell is computed. In a run saved without it, that is None.

    If it `is_total`, each generation's value is added to the cell above, unless that is None.
    """
    return cast(Cell, field(default=None, metadata={"compute": compute, "is_total": is_total}))


def _species_sizes(now: Scored) -> str:
    return " ".join(f"{key}:{size}" for key, size in sorted(now.species.items()))


@dataclass(frozen=True, kw_only=True)
class HistoryRow:
    """One row of history.csv. docs/reference/run-folders.md says what each column means."""

    generation: int = column(lambda now: now.number)
    best_fitness: float = column(lambda now: now.ranked[0].fitness)
    mean_fitness: float = column(lambda now: now.mean([network.fitness for network in now.ranked]))
    best_score: float = column(lambda now: max([network.score for network in now.ranked]))
    mean_score: float = column(lambda now: now.mean([network.score for network in now.ranked]))
    solvers: int = column(lambda now: sum([network.solved for network in now.ranked]))
    population: int = column(lambda now: len(now.ranked))
    species: int = column(lambda now: len(now.species))
    evaluations: int = column(lambda now: len(now.ranked), is_total=True)
    frames: int = column(lambda now: now.frames, is_total=True)
    species_sizes: str = column(_species_sizes)
    played: int = column(lambda now: now.new_networks, is_total=True)
    steps: int | None = column(lambda now: now.steps, is_total=True)
    validation_score: float | None = column(lambda now: now.champion.validation_score)

    @classmethod
    def of(cls, scored: Scored, previous: "HistoryRow | None") -> "HistoryRow":
        """The row of a generation, after that of the one before."""
        cells = {}
        for declared in fields(cls):
            cell = declared.metadata["compute"](scored)
            if previous and declared.metadata["is_total"]:
                above = getattr(previous, declared.name)
                cell = None if above is None else above + cell
            cells[declared.name] = cell
        return cls(**cells)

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
