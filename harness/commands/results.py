"""What the public calls return: a layer's records, joined to their views."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from harness.core.game import Game, Outcome, Summary
from harness.core.results import Stop
from harness.files.shell import command
from harness.files.table import TextTable
from harness.files.writing import json_data
from harness.training.running import RunResult
from harness.views.text.tables import as_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run(RunResult):
    """A finished run. `history` has a record for each generation, and `best` is the champion."""

    def figures(self) -> dict[str, "Figure"]:
        """Fitness, score, speciation and topology, by those names, where the run has them."""
        from harness.views.figures.run import run_figures

        return run_figures(self.history, self.best)

    @property
    def rows(self) -> list[dict[str, object]]:
        """As in history.csv, ready for `pandas.DataFrame`."""
        return [record._asdict() for record in self.history]

    def _repr_html_(self) -> str:
        rows = [[key.replace("_", " "), str(value)] for key, value in self.as_data().items()]
        return as_html(TextTable(self.experiment.name, [], rows))

    @property
    def notes(self) -> list[str]:
        """What the user did not ask for, and should know."""
        notes = [*self.experiment.notes, *self.experiment.game.notes()]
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
            words = ["train", "--from", self.run_dir, "--set", "no_fitness_termination=true"]
            for function in self.experiment.functions:  # a folder's code runs only if it is named
                if function.source is not None:
                    words += ["--set", f"{function.key}={self.run_dir / str(function)}"]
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
            "unseen_score": self.unseen_score,
            "sensors": self.sensors,
            "peak_population": self.peak_population,
            "notes": self.notes,
            "champion": str(self.champion) if self.run_dir else None,
        }


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns: each episode's outcome, and the game's summary of them."""

    game: Game
    episodes: Sequence[Outcome]
    summary: Summary
    notes: Sequence[str] = ()

    @property
    def mean_score(self) -> float:
        return self.summary["mean_score"]

    def as_data(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            **self.game.as_data(),
            **self.summary,
            "episodes": json_data(self.episodes),
            "notes": list(self.notes),
        }
