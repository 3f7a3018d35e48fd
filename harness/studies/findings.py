"""What was measured of one run: finding.json, which study.json repeats."""

import math
from pathlib import Path
from typing import Any

from harness.core.trainer import Stop
from harness.files.reading import read_versioned
from harness.files.writing import write_json
from harness.schema import Settings, validate
from harness.studies.testing import Test

FORMAT = 3
FILE_NAME = "finding.json"
NOT_PROVABLE = "not provable"


class Score(Settings):
    """How a champion did on one test."""

    test: Test
    summary: dict[str, Any]  # the game's
    verdict: str | None = None  # immortal, mortal or NOT_PROVABLE, if a proof was asked for
    expected_score: float | None = None  # None where it is infinite, or unknown
    odds_unknown: bool | None = None

    @property
    def is_immortal(self) -> bool | None:
        """None without a proof either way."""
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
    """A failed run has only its seed, its planned generations and its cause."""

    seed: int
    planned_generations: int
    error: str | None = None
    ended: str | None = None
    stop: Stop | None = None
    generations: int | None = None
    evaluations: int | None = None
    played: int | None = None
    frames: int | None = None
    solved_generation: int | None = None
    solved_evaluations: int | None = None
    solved_played: int | None = None
    best_fitness: float | None = None
    species: float | None = None  # mean over the generations
    peak_population: int | None = None
    hidden_nodes: int | None = None
    connections: int | None = None
    scores: list[Score] = []  # noqa: RUF012 (pydantic copies it)

    def on(self, test: Test) -> Score:
        """Its score on this test. That is blank if the run failed, or has not taken it."""
        for score in self.scores:
            if score.test == test:
                return score
        return Score(test=test, summary={})

    def save(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, {"format": FORMAT, **self.model_dump()})


def read_finding(folder: Path) -> Finding:
    path = folder / FILE_NAME
    version, data = read_versioned(path, FORMAT)
    return validate(Finding, data if version == FORMAT else upgraded_finding(data), path)


def upgraded_finding(old: dict[str, Any]) -> dict[str, Any]:
    """From format 1 or 2, which kept scores by name, and why a run ended only as a sentence.

    Format 1 did not record its test, so its one score has an empty one.
    """
    new = dict(old)
    tests = new.pop("holdouts", {})
    proof = {key: new.pop(key, None) for key in ("verdict", "expected_score", "odds_unknown")}
    unseen = new.pop("unseen", {})
    others = new.pop("others", {})
    if new.get("error"):
        return new
    new["scores"] = [{"test": tests.get("unseen", {}), "summary": unseen, **proof}]
    new["scores"] += [{"test": tests.get(name, {}), "summary": others[name]} for name in others]
    first_word = str(new.get("ended")).partition(" ")[0]
    new["stop"] = {"ran": Stop.GENERATIONS, "played": Stop.NETWORKS}.get(first_word, Stop.FOR_GOOD)
    return new
