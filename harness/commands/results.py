"""What the public calls return: a layer's records, joined to their views."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from harness.config.experiment import Experiment
from harness.core.game import Game, Outcome, Outcomes, Summary
from harness.core.history import HistoryRow, first_solved
from harness.core.holdout import Holdout
from harness.core.proof import Proof
from harness.core.results import Stop
from harness.core.rollouts import has_chance
from harness.core.validation import ScoredByMeans
from harness.errors import InputError
from harness.files.shell import command
from harness.files.table import TextTable, facts_table
from harness.files.writing import json_data
from harness.games import game_data
from harness.runs.champion import CHAMPION_FILE, Champion
from harness.views.text.proofs import proof_facts
from harness.views.text.words import capitalised, number

if TYPE_CHECKING:
    from harness.views.figures.style import Pictures


@runtime_checkable
class HasNotes(Protocol):
    """A game that may play otherwise than a user expects."""

    def notes(self, outcomes: Sequence[Any]) -> list[str]: ...


def notes_on(game: Game, outcomes: Sequence[Outcome]) -> list[str]:
    """What a user who has just played these episodes should know."""
    return game.notes(outcomes) if isinstance(game, HasNotes) else []


class ShownInNotebooks(ABC):
    """A result that a notebook's cell shows as tables."""

    @abstractmethod
    def _cell_tables(self) -> Sequence[TextTable]: ...

    def _repr_html_(self) -> str:
        from harness.optional.notebook import cell_html

        return cell_html(*self._cell_tables())


class _HasTable(ShownInNotebooks):
    @abstractmethod
    def table(self) -> TextTable:
        """The result for a reader."""

    def _cell_tables(self) -> Sequence[TextTable]:
        return [self.table()]


@dataclass(frozen=True)
class Run(_HasTable):
    """A run that has stopped. `history` has a row a generation, and `best` is the champion."""

    experiment: Experiment = field(repr=False)
    run_dir: Path | None
    history: Sequence[HistoryRow] = field(repr=False)
    best: Champion = field(repr=False)
    champion_rule: str
    ended: str  # why it stopped, for people
    stop: Stop  # the same, for code

    @property
    def champion(self) -> Path | Champion:
        """The champion's file, or the champion itself if the run has no folder."""
        return self.run_dir / CHAMPION_FILE if self.run_dir else self.best

    @property
    def seed(self) -> int:
        return self.experiment.seed

    @property
    def generations(self) -> int:
        return len(self.history)

    @property
    def best_fitness(self) -> float:
        return max(record.best_fitness for record in self.history)

    @property
    def solved_generation(self) -> int | None:
        """The first in which a network solved the task, if any did."""
        solved = first_solved(self.history)
        return solved.generation if solved else None

    @property
    def champion_generation(self) -> int:
        return int(self.best.origin["generation"])

    @property
    def sensors(self) -> Sequence[str]:
        return self.best.game.inputs.labels

    @property
    def peak_population(self) -> int:
        return max(record.population for record in self.history)

    @cached_property
    def test_outcomes(self) -> Outcomes:
        """The champion's outcomes on its game's standard test."""
        return Holdout(self.best.game).outcomes(self.best.policy)

    @property
    def unseen_score(self) -> float:
        """The champion's mean score on the standard test."""
        return self.best.game.summarise(self.test_outcomes)["mean_score"]

    def figures(self) -> "Pictures":
        """Fitness, score, speciation and topology, by those names, where the run has them."""
        from harness.views.figures.run import run_figures

        return run_figures(self.history, self.best, self.experiment.optimiser.learns_by_playing)

    @property
    def rows(self) -> list[dict[str, object]]:
        """The rows of history.csv, ready for `pandas.DataFrame`."""
        return [dict(vars(record)) for record in self.history]

    def __fspath__(self) -> str:
        """The run's folder, so that a run can be given wherever a folder can."""
        if not self.run_dir:
            raise InputError("this run has no folder, as save=False; its champion is run.best")
        return str(self.run_dir)

    def table(self) -> TextTable:
        game = self.best.game
        solved = f"in generation {self.solved_generation}" if self.solved_generation else "no"
        if isinstance(game, ScoredByMeans):
            in_the_goal = f"{game.passing} in each scenario of the goal"
            needed = game.mean_goal_phrase() if self.experiment.mean_goal else in_the_goal
            solved += f". To solve is to have {needed}"
        score = f"a mean of {number(self.unseen_score)} on unseen {game.scenario_type.noun}"
        if not has_chance(game) and len(self.test_outcomes) == 1:
            score = number(self.unseen_score)
        facts = {
            "Ended": self.ended,
            "Best fitness": f"{self.best_fitness:.4f}",
            "Solved": solved if game.passing else None,
            "Champion": f"from generation {self.champion_generation}, {self.champion_rule}",
            "Its rule": self.best.rule,
            "Its score": score,
            "Run folder": self.run_dir,
        }
        return facts_table(f"{self.experiment.name}, seed {self.seed}", facts, self.notes)

    @property
    def notes(self) -> list[str]:
        """What the user did not ask for, and should know."""
        notes = [*self.experiment.notes, *notes_on(self.best.game, self.test_outcomes)]
        origin = self.experiment.origin
        if origin:
            notes.append(f"It started from {origin}, with: {', '.join(self.sensors)}.")
        size = self.experiment.pop_size
        if self.peak_population > max(size, self.history[0].population):
            notes.append(
                f"The population grew to {self.peak_population:,}, past its pop_size of {size:,}, "
                "because every species keeps its elites and its minimum size."
            )
        if self.stop is Stop.THRESHOLD and self.run_dir:
            words = ["train", "--resume", "--out", self.run_dir]
            words += ["--set", "no_fitness_termination=true"]
            notes.append(f"To go on past the threshold: {command(*words)}")
        return notes

    def as_data(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        return {
            "run_dir": str(self.run_dir) if self.run_dir else None,
            "seed": self.seed,
            "best_fitness": self.best_fitness,
            "solved_generation": self.solved_generation,
            "generations": self.generations,
            "ended": self.ended,
            "champion_generation": self.champion_generation,
            "champion_rule": self.champion_rule,
            "rule": self.best.rule,
            "unseen_score": self.unseen_score,
            "sensors": self.sensors,
            "peak_population": self.peak_population,
            "notes": self.notes,
            "champion": str(self.champion) if self.run_dir else None,
        }


@dataclass(frozen=True)
class Evaluation(_HasTable):
    """What `evaluate` returns: each episode's outcome, and the game's summary of them."""

    game: Game = field(repr=False)
    episodes: Sequence[Outcome] = field(repr=False)
    summary: Summary
    notes: Sequence[str] = ()
    rule: str | None = None  # the champion's, unless another policy played in its place

    @property
    def mean_score(self) -> float:
        return self.summary["mean_score"]

    def table(self) -> TextTable:
        facts = {
            capitalised(key.replace("_", " ")): f"{value:,.3f}".rstrip("0").rstrip(".")
            for key, value in {"episodes": len(self.episodes), **self.summary}.items()
        }
        return facts_table("", {**facts, "Its rule": self.rule}, self.notes)

    def as_data(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        return {
            **game_data(self.game),
            **self.summary,
            "rule": self.rule,
            "episodes": json_data(self.episodes),
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class ChampionsProof(Proof, _HasTable):
    """What `prove` returns: a proof, with the rule of the champion that it is about."""

    rule: str = ""

    def table(self) -> TextTable:
        facts = {**proof_facts(self), "Its rule": self.rule, "Heat map": self.heat_map_file}
        return facts_table("", facts)

    def as_data(self) -> dict[str, object]:
        return {**super().as_data(), "rule": self.rule}
