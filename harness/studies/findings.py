"""What was measured of one run: finding.json, which study.json repeats."""

import math
from pathlib import Path
from typing import Any

from pydantic import Field

from harness.core.results import Stop
from harness.runs.formats import FINDING
from harness.schema import Settings, validate
from harness.studies.testing import Test

NOT_PROVABLE = "not provable"


class HoldoutScore(Settings):
    """How a champion did on one test."""

    test: Test
    summary: dict[str, Any]  # the game's
    verdict: str | None = None  # immortal, mortal or NOT_PROVABLE, if a proof was asked for
    expected_score: float | None = None  # None where it is infinite, or unknown
    odds_unknown: bool | None = None

    @property
    def is_immortal(self) -> bool | None:
        """Whether it was proved never to die. Without a proof either way, this is None."""
        if self.verdict in (None, NOT_PROVABLE):
            return None
        return self.verdict == "immortal"

    @property
    def expectation(self) -> float | None:
        """The expected score, infinite ones included, where a proof gave it."""
        if self.is_immortal is None or self.odds_unknown:
            return None
        return math.inf if self.expected_score is None else self.expected_score


class Finding(Settings):
    """What was measured of one run. A failed one has only its seed, its budget and its cause."""

    seed: int
    planned_generations: int
    error: str | None = None
    ended: str | None = None
    stop: Stop | None = None
    generations: int | None = None
    evaluations: int | None = None
    played: int | None = None
    frames: int | None = None
    steps: int | None = None
    solved_generation: int | None = None
    solved_evaluations: int | None = None
    solved_played: int | None = None
    solved_steps: int | None = None
    best_fitness: float | None = None
    cpu_seconds: float | None = None
    species: float | None = None  # mean over the generations
    species_until_solved: float | None = None
    peak_population: int | None = None
    hidden_nodes: int | None = None
    connections: int | None = None
    scores: list[HoldoutScore] = Field(default_factory=list)

    @property
    def ran_out(self) -> bool:
        """Whether its budget ended before it had solved."""
        return self.stop in (Stop.GENERATIONS, Stop.NETWORKS) and self.solved_generation is None

    def on(self, test: Test) -> HoldoutScore:
        """The champion's score on this test. It is blank if the run failed, or has not taken it."""
        for score in self.scores:
            if score.test == test:
                return score
        return HoldoutScore(test=test, summary={})

    def save(self, folder: Path) -> None:
        FINDING.write(folder, self.model_dump())


def read_finding(folder: Path) -> Finding:
    return validate(Finding, FINDING.read(folder), folder / FINDING.name)
