"""From a study's runs to its answer: the main measure's effects, and each arm's summary."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import fmean
from types import SimpleNamespace
from typing import Any, NamedTuple

from harness.core.results import Stop
from harness.files.writing import json_data
from harness.runs.history import read_history
from harness.studies import statistics
from harness.studies.design import Design
from harness.studies.effects import (
    Contrast,
    Effect,
    Pair,
    Standings,
    corrected,
    interactions,
    main_effects,
)
from harness.studies.findings import Finding
from harness.studies.measures import (
    BEST_FITNESS,
    GENERATIONS,
    NETWORKS,
    UNSEEN_SCORE,
    Measure,
    ablation_measures,
    can_solve,
    clock,
    is_shared,
)
from harness.studies.statistics import Estimate, Lead
from harness.studies.study import ArmResult
from harness.studies.testing import Test, names_of


class Choice(Enum):
    """Why the main measure is what it is."""

    ASKED = auto()
    USUAL = auto()
    NO_GOAL = auto()  # this and the rest leave only the unseen score
    UNLIKE_SOLVING = auto()
    UNLIKE_BUDGETS = auto()
    NONE_SOLVED = auto()


class OpenQuestion(NamedTuple):
    """The contrast that is not established and that the fewest seeds would settle."""

    measure: Measure
    contrast: Contrast
    seeds: float  # infinite if neither side leads at all


@dataclass(frozen=True)
class Analysis:
    """A study's answer.

    Only the main measure can establish anything. With several tests, there is one on each.
    """

    choice: Choice
    main: Sequence[Standings]
    others: Sequence[Standings]
    effects: Sequence[Effect]  # of the factors, on the main measure
    interactions: Sequence[Effect]
    secondary: Sequence[Effect]  # of the factors, on the others

    @property
    def measure(self) -> Measure:
        return self.main[0].measure

    @property
    def standings(self) -> list[Standings]:
        return [*self.main, *self.others]

    @property
    def secondary_by_measure(self) -> list[tuple[Measure, list[Effect]]]:
        """Each secondary measure that could be compared, with its effects."""
        grouped = [
            (each.measure, [effect for effect in self.secondary if effect.measure is each.measure])
            for each in self.others
        ]
        return [(measure, effects) for measure, effects in grouped if effects]

    @property
    def hints(self) -> list[tuple[Measure, Contrast]]:
        """Secondary contrasts that stand out even among all of those, measure by measure."""
        return [
            (effect.measure, contrast)
            for effect in corrected(self.secondary)
            for contrast in effect.contrasts
            if contrast.established
        ]

    @property
    def open_question(self) -> OpenQuestion | None:
        effects = len(self.effects) + len(self.interactions)
        questions = []
        for effect in self.effects:
            level = statistics.LEVEL / (effects * len(effect.parts))
            for contrast in effect.contrasts:
                if contrast.lead.varies and not contrast.established:
                    seeds = statistics.seeds_to_establish(contrast.lead, level)
                    questions.append(OpenQuestion(effect.measure, contrast, seeds))
        return min(questions, key=lambda each: each.seeds, default=None)

    def as_data(self) -> dict[str, Any]:
        return {
            "measure": self.measure.key,
            "effects": [_effect_data(each) for each in self.effects],
            "interactions": [_effect_data(each) for each in self.interactions],
        }


def _effect_data(effect: Effect) -> dict[str, Any]:
    return {
        "factor": " × ".join(effect.factors),
        "test": effect.measure.test,
        "p": effect.p,
        "established": effect.established,
        "contrasts": json_data(effect.parts),
    }


def analyse_ablation(
    design: Design, results: Sequence[ArmResult], tests: Sequence[Test]
) -> Analysis:
    """Chooses the main measure, and analyses the study on it.

    `tests` are the design's, and then the study's earlier ones, which are only secondary.
    """
    key, choice = _main_key(design, results)
    measures = ablation_measures(design.arms, tests)
    if all(each.key != key for each in measures):
        measures = ablation_measures(design.arms, tests, [key])
    earlier = names_of(tests)[len(design.tests) :]
    main = [each for each in measures if each.key == key and each.test not in earlier]
    return analyse(design, results, measures, main, choice)


def _main_key(design: Design, results: Sequence[ArmResult]) -> tuple[str, Choice]:
    """Nothing here looks at which arm did better, so the choice cannot favour a finding."""
    if design.measure:
        return design.measure, Choice.ASKED
    if not can_solve(design.arms):
        return UNSEEN_SCORE, Choice.NO_GOAL
    time = clock(design.arms)
    if not is_shared(time, design.arms):
        return UNSEEN_SCORE, Choice.UNLIKE_SOLVING
    if not any(run.solved_generation for result in results for run in result.runs):
        return UNSEEN_SCORE, Choice.NONE_SOLVED
    if Standings(time, results, design.paired).cuts_off_a_median:
        return UNSEEN_SCORE, Choice.UNLIKE_BUDGETS
    return time.key, Choice.USUAL


def analyse(
    design: Design,
    results: Sequence[ArmResult],
    measures: Sequence[Measure],
    main: Sequence[Measure],
    choice: Choice,
) -> Analysis:
    """Tests each factor on each measure. Only the effects on `main` are corrected, all together."""
    leading = [Standings(each, results, design.paired) for each in main]
    others = [Standings(each, results, design.paired) for each in measures if each not in main]
    found = [effect for each in leading for effect in main_effects(each, design.grid)]
    found += [effect for each in leading for effect in interactions(each, design.grid)]
    found = corrected(found)
    return Analysis(
        choice=choice,
        main=leading,
        others=others,
        effects=[each for each in found if len(each.factors) == 1],
        interactions=[each for each in found if len(each.factors) == 2],
        secondary=[effect for each in others for effect in main_effects(each, design.grid)],
    )


class Difference(NamedTuple):
    """An arm's median or share less the first arm's, and the rank test between their runs."""

    value: float
    low: float
    high: float
    p: float
    established: bool
    secondary: bool  # and so never established
    lead: Lead


@dataclass(frozen=True)
class ArmSummary:
    """What the tables say of one arm by itself."""

    name: str
    runs: int
    solved: int
    failed: int
    ended_early: int  # for a reason of its own, such as extinction or a proof
    settled: int  # ended by the study, once solved
    measures: Mapping[str, Estimate]  # by key; for several tests, on the first
    hidden_nodes: float | None  # this and the next two are means over the runs that did not fail
    connections: float | None
    species: float | None
    pop_size: int
    peak_population: int
    difference: SimpleNamespace | None  # by key: a `Difference`, or None if it is not compared

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = json_data(self)
        for key, estimate in data["measures"].items():
            is_plain = key in (GENERATIONS.key, NETWORKS.key, BEST_FITNESS.key)
            data[key] = estimate["value"] if is_plain else estimate
        if self.difference:
            compared = {key: each for key, each in vars(self.difference).items() if each}
            data["difference"] = json_data(compared)
        return data


def summarise(results: Sequence[ArmResult], analysis: Analysis) -> list[ArmSummary]:
    """Each arm's estimates, and how it differs from the first arm."""
    by_key: dict[str, Standings] = {}
    for standings in analysis.standings:
        by_key.setdefault(standings.measure.key, standings)
    any_settled = any(run.stop is Stop.SETTLED for result in results for run in result.runs)
    summaries = []
    for index, result in enumerate(results):
        estimates = {key: each.estimate(index) for key, each in by_key.items()}
        differences = {
            key: _difference(each, index, results, analysis) for key, each in by_key.items()
        }
        summaries.append(
            ArmSummary(
                name=result.arm.name,
                runs=len(result.runs),
                solved=sum(run.solved_generation is not None for run in result.runs),
                failed=len(result.runs) - len(result.done),
                ended_early=sum(bool(run.stop and run.stop.is_final) for run in result.runs),
                settled=sum(run.stop is Stop.SETTLED for run in result.runs),
                measures={key: each for key, each in estimates.items() if each},
                hidden_nodes=_mean(result, lambda run: run.hidden_nodes),
                connections=_mean(result, lambda run: run.connections),
                species=_species(result, until_solved=any_settled),
                pop_size=result.arm.experiment.pop_size,
                peak_population=max(run.peak_population or 0 for run in result.runs),
                difference=SimpleNamespace(**differences) if index else None,
            )
        )
    return summaries


def _difference(
    standings: Standings, arm: int, results: Sequence[ArmResult], analysis: Analysis
) -> Difference | None:
    if arm == 0:
        return None
    name = results[arm].arm.name
    contrast = standings.contrast(name, results[0].arm.name, [Pair(arm, 0)])
    ours = standings.estimate(arm)
    theirs = standings.estimate(0)
    if not contrast or not ours or not theirs:
        return None
    # With one factor, the arms are its levels. In a grid, only the factors are tested.
    effects = [each for each in analysis.effects if each.measure is standings.measure]
    tested = [
        each
        for effect in effects
        for each in effect.contrasts
        if (each.level, each.baseline) == (contrast.level, contrast.baseline)
    ]
    size = statistics.difference(ours, theirs)
    return Difference(
        value=size.value,
        low=size.low,
        high=size.high,
        p=contrast.lead.p,
        established=any(each.established for each in tested),
        secondary=not tested,
        lead=contrast.lead,
    )


def _mean(result: ArmResult, read: Callable[[Finding], float | None]) -> float | None:
    values = [value for value in map(read, result.runs) if value is not None]
    return fmean(values) if values else None


def _species(result: ArmResult, until_solved: bool) -> float | None:
    """Where some runs end on solving, all are counted up to there, so that arms stay comparable."""
    means = []
    for run, folder in result.done:
        went_on = (run.solved_generation or math.inf) < (run.generations or 0)
        if until_solved and went_on:
            history = read_history(folder)[: run.solved_generation]
            means.append(fmean(record.species for record in history))
        else:
            means.append(run.species or 0)
    return fmean(means) if means else None
