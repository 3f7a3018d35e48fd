"""What the public calls return: a layer's records, joined to their views."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from harness.core.game import Game, Outcome, Summary
from harness.files.shell import command
from harness.files.table import Table
from harness.files.writing import json_data
from harness.runs.running import RunResult
from harness.views.table import as_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run(RunResult):
    """A finished run. `history` has a record for each generation, and `best` is the champion."""

    def figures(self) -> dict[str, "Figure"]:
        from harness.views.run_figures import run_figures

        return run_figures(self.history, self.best)

    @property
    def rows(self) -> list[dict[str, object]]:
        """As in history.csv, ready for `pandas.DataFrame`."""
        return [record._asdict() for record in self.history]

    def _repr_html_(self) -> str:
        rows = [[key.replace("_", " "), str(value)] for key, value in self.as_data().items()]
        return as_html(Table(self.experiment.name, [], rows))

    @property
    def notes(self) -> list[str]:
        """What the user did not ask for, and should know."""
        size, notes = self.experiment.neat.get("pop_size", 1), list(self.experiment.notes)
        if start := self.experiment.start:
            notes += [f"It started from {start.origin}, with: {', '.join(self.sensors)}."]
        if self.peak_population > max(size, self.history[0].population):
            notes += [
                f"The population grew to {self.peak_population:,}, past its pop_size of {size:,}, "
                "because every species keeps its elites and its minimum size."
            ]
        if "fitness_threshold" in self.ended and self.run_dir:
            words = ["train", "--from", self.run_dir, "--set", "no_fitness_termination=true"]
            for each in self.experiment.functions:  # a folder's code runs only if it is named
                if each.source is not None:
                    words += ["--set", f"{each.role}={self.run_dir / str(each)}"]
            notes += [f"To go on past the threshold: {command(*words)}"]
        return notes

    def as_data(self) -> dict[str, Any]:
        names = ["run_dir", "seed", "best_fitness", "solved_generation", "generations", "ended"]
        names += ["champion_generation", "champion_rule", "unseen_score", "sensors"]
        names += ["peak_population", "notes"]
        data = {name: json_data(getattr(self, name)) for name in names}
        return data | {"champion": self.run_dir and str(self.champion)}


@dataclass(frozen=True)
class Evaluation:
    game: Game
    episodes: Sequence[Outcome]
    summary: Summary

    @property
    def mean_score(self) -> float:
        return self.summary["mean_score"]

    def as_data(self) -> dict[str, Any]:
        return {**self.game.as_data(), **self.summary, "episodes": json_data(self.episodes)}
