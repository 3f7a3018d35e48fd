"""What the public calls return: a layer's records, joined to their views."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from harness.core.game import Game, Outcome, Summary
from harness.core.proof import Proof
from harness.core.results import Stop
from harness.core.validation import ScoredByMeans
from harness.errors import InputError
from harness.files.shell import command
from harness.files.table import TextTable, facts_table
from harness.files.writing import json_data
from harness.training.running import RunResult
from harness.views.notebook import cell_html
from harness.views.text.proofs import proof_facts
from harness.views.text.words import capitalised, number

if TYPE_CHECKING:
    from harness.views.figures.style import Pictures


class Run(RunResult):
    """A finished run. `history` has a record for each generation, and `best` is the champion."""

    def figures(self) -> "Pictures":
        """Fitness, score, speciation and topology, by those names, where the run has them."""
        from harness.views.figures.run import run_figures

        return run_figures(self.history, self.best, self.experiment.optimiser.learns_by_playing)

    @property
    def rows(self) -> list[dict[str, object]]:
        """As in history.csv, ready for `pandas.DataFrame`."""
        return [record._asdict() for record in self.history]

    def __fspath__(self) -> str:
        """So that a run can be given wherever its folder can."""
        if not self.run_dir:
            raise InputError("this run has no folder, as save=False; its champion is run.best")
        return str(self.run_dir)

    def _repr_html_(self) -> str:
        return cell_html(self.table())

    def table(self) -> TextTable:
        """The result for a reader."""
        game = self.best.game
        solved = f"in generation {self.solved_generation}" if self.solved_generation else "no"
        if isinstance(game, ScoredByMeans):
            in_the_goal = f"{game.passing} in each scenario of the goal"
            needed = game.mean_goal_phrase() if self.experiment.mean_goal else in_the_goal
            solved += f". To solve is to have {needed}"
        score = f"a mean of {number(self.unseen_score)} on unseen {game.scenario_noun}"
        if not game.has_chance and len(self.test_outcomes) == 1:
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
        notes = [*self.experiment.notes, *self.best.game.notes(self.test_outcomes)]
        start = self.experiment.start
        if start:
            notes.append(f"It started from {start.origin}, with: {', '.join(self.sensors)}.")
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
        """As `--json` prints it."""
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
class Evaluation:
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
        """The result for a reader."""
        facts = {
            capitalised(key.replace("_", " ")): f"{value:,.3f}".rstrip("0").rstrip(".")
            for key, value in {"episodes": len(self.episodes), **self.summary}.items()
        }
        return facts_table("", {**facts, "Its rule": self.rule}, self.notes)

    def _repr_html_(self) -> str:
        return cell_html(self.table())

    def as_data(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            **self.game.as_data(),
            **self.summary,
            "rule": self.rule,
            "episodes": json_data(self.episodes),
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class ChampionsProof(Proof):
    """What `prove` returns: a proof, with the rule of the champion that it is about."""

    rule: str = ""

    def table(self) -> TextTable:
        """The result for a reader."""
        facts = {**proof_facts(self), "Its rule": self.rule, "Heat map": self.heat_map_file}
        return facts_table("", facts)

    def _repr_html_(self) -> str:
        return cell_html(self.table())

    def as_data(self) -> dict[str, object]:
        return {**super().as_data(), "rule": self.rule}
