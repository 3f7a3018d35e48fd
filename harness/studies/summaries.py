"""What a study says of each arm by itself, and which run has the best champion."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from harness.files.writing import json_data
from harness.studies.analysis import Analysis
from harness.studies.effects import is_established
from harness.studies.findings import Finding
from harness.studies.measures import Better, Measure
from harness.studies.permutation import ahead
from harness.studies.results import ArmResult
from harness.studies.samples import MeasureSamples, Pair
from harness.studies.statistics import Estimate


class Difference(NamedTuple):
    """An arm against the first arm of its game."""

    value: float  # its median or share, less the other's
    ahead: float
    interval: tuple[float, float] | None  # of `ahead`
    p: float
    established: bool
    secondary: bool  # and so uncorrected, and never established


@dataclass(frozen=True)
class ArmSummary:
    """One arm's figures. Where there are several tests, they are of the first."""

    name: str
    game: str
    runs: int
    solved: int
    failed: int
    measures: Mapping[str, Estimate]  # by key
    difference: SimpleNamespace | None  # by key: a `Difference`, or None if it is not compared

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = json_data(self)
        if self.difference:
            compared = {key: found for key, found in vars(self.difference).items() if found}
            data["difference"] = json_data(compared)
        return data


def summarise(results: Sequence[ArmResult], analysis: Analysis) -> list[ArmSummary]:
    by_key = {
        samples.measure.key: samples for samples in analysis.samples if not samples.measure.test
    }
    games = [result.arm.game for result in results]
    summaries = []
    for index, result in enumerate(results):
        pair = Pair(index, games.index(result.arm.game))
        estimates = {key: samples.estimate([index]) for key, samples in by_key.items()}
        difference = None
        if pair.ours != pair.theirs:
            found = {key: _difference(samples, pair, analysis) for key, samples in by_key.items()}
            difference = SimpleNamespace(**found)
        summary = ArmSummary(
            name=result.arm.name,
            game=result.arm.game,
            runs=len(result.runs),
            solved=result.solved,
            failed=len(result.runs) - len(result.done),
            measures={key: estimate for key, estimate in estimates.items() if estimate},
            difference=difference,
        )
        summaries.append(summary)
    return summaries


def _difference(samples: MeasureSamples, pair: Pair, analysis: Analysis) -> Difference | None:
    matches = samples.matches([pair])
    ours = samples.estimate([pair.ours])
    theirs = samples.estimate([pair.theirs])
    if not matches or not ours or not theirs:
        return None
    # With one factor on one game, the arms are its levels. Otherwise only the factors are tested.
    tested = [
        contrast.ahead
        for effect in analysis.effects
        for contrast in effect.contrasts
        if effect.measure is samples.measure and contrast.pairs == [pair]
    ]
    [result] = tested or [ahead(matches)]
    established = bool(tested) and is_established(result)
    value = ours.value - theirs.value
    return Difference(value, result.value, result.interval, result.p, established, not tested)


def best_run(results: Sequence[ArmResult], main: Measure) -> Path | None:
    """The folder of the best champion among these arms of one game. None if every run failed.

    It is the best on the main measure, if that is of champions, and then on the first test.
    """

    def merit(run: Finding, result: ArmResult) -> tuple[float, float, bool]:
        judges_champions = not main.is_of_training and main.better is not Better.NEITHER
        value = main.read(run, result) if judges_champions else None
        return (
            -math.inf if value is None else main.merit(value),
            run.on(result.tests[0]).summary["mean_score"],
            run.solved_generation is not None,
        )

    merits = {folder: merit(run, result) for result in results for run, folder in result.done}
    return max(merits, key=merits.__getitem__, default=None)
