"""What each arm of an ablation measured, and how it differs from the first."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

from harness.config.experiment import CODE
from harness.files.writing import json_data
from harness.studies import statistics
from harness.studies.design import Arm
from harness.studies.measurement import OWN_GAME, Measurement
from harness.studies.statistics import Contrast, Estimate, Waits
from harness.studies.study import ArmResult


@dataclass(frozen=True)
class Difference:
    """An arm less the first. None where they define a measure differently, or no pair has it."""

    solve_rate: Contrast | None
    generations_to_solve: Contrast | None
    networks_to_solve: Contrast | None
    unseen_score: Contrast | None
    immortal_rate: Contrast | None
    best_fitness: Contrast | None
    generations_cut_off: float
    networks_cut_off: float

    @property
    def contrasts(self) -> dict[str, Contrast]:
        return {key: each for key, each in vars(self).items() if isinstance(each, Contrast)}


@dataclass(frozen=True)
class ArmSummary:
    name: str
    runs: int
    solved: int
    failed: int
    ended_early: int
    generations_run: float  # this and the next two are medians
    generations_to_solve: float | None
    networks_to_solve: float | None
    generations_interval: tuple[float, float]
    networks_interval: tuple[float, float]
    solve_rate: Estimate
    unseen_score: Estimate | None
    own_game_score: Estimate | None  # if that is not the game that all are tested on
    best_fitness: float | None  # this and the next three are means
    hidden_nodes: float | None
    connections: float | None
    species: float | None
    pop_size: int
    peak_population: int
    proofs: int
    immortal: int
    median_expected_score: float | None
    difference: Difference | None

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = json_data(self)
        if self.difference:
            data["difference"] = {key: v for key, v in data["difference"].items() if v is not None}
        return data


def _solved(result: ArmResult) -> list[bool]:
    return [run.solved_generation is not None for run in result.runs]


def _immortal(result: ArmResult) -> list[bool]:
    return [run.verdict == "immortal" for run in result.runs[: result.arm.proofs]]


def _generations(result: ArmResult) -> Waits:
    times = [run.solved_generation or math.inf for run in result.runs]
    plan, longest = result.arm.experiment.plan, max(run.generations or 1 for run in result.runs)
    return Waits(times, longest if plan.networks else plan.generations)


def _networks(result: ArmResult) -> Waits:
    times = [run.solved_played or math.inf for run in result.runs]
    most = max(run.played or 1 for run in result.runs)
    budget = result.arm.experiment.plan.networks
    return Waits(times, budget if budget and any(map(_spent_networks, result.runs)) else most)


def _spent_networks(run: Measurement) -> bool:
    return str(run.ended).startswith("played")


def _scores(result: ArmResult) -> list[float | None]:
    return [run.unseen.get("mean_score") for run in result.runs]


def share_goal(arm: Arm, other: Arm) -> bool:
    """Whether "solved" means the same in both."""

    def goal(one: Arm) -> set[object]:
        if one.experiment.plan.counterexamples:
            return {"a proof"}
        scenarios = one.experiment.goal or one.experiment.scenarios
        return {each.model_copy(update={"weight": 1.0}) for each in scenarios}

    return goal(arm) == goal(other)


def share_fitness(arm: Arm, other: Arm) -> bool:
    keys = ("fitness.", "fitness ", "combine", "scenarios.", CODE)

    def measure(one: Arm) -> Mapping[str, object]:
        return {key: v for key, v in one.experiment.identity().items() if key.startswith(keys)}

    growing = arm.experiment.plan.counterexamples or other.experiment.plan.counterexamples
    return not growing and measure(arm) == measure(other)


def summarise(results: Sequence[ArmResult]) -> list[ArmSummary]:
    """Each arm, with Holm's correction over all of the study's differences."""
    arms = [_summary(each, results[0]) for each in results]
    found = {
        (at, key): each
        for at, arm in enumerate(arms)
        if arm.difference
        for key, each in arm.difference.contrasts.items()
    }
    for (at, key), contrast in statistics.holm(found).items():
        arms[at] = replace(arms[at], difference=replace(arms[at].difference, **{key: contrast}))  # type: ignore
    return arms


def _summary(result: ArmResult, baseline: ArmResult) -> ArmSummary:
    arm, runs = result.arm, result.runs
    done = [run for run in runs if not run.error]
    expected = [run.expectation for run in runs[: arm.proofs] if run.expectation is not None]
    own = [run.others[OWN_GAME]["mean_score"] for run in done if OWN_GAME in run.others]
    short = [run for run in done if run.generations != run.planned_generations]
    scores = [score for score in _scores(result) if score is not None]

    def mean(measure: Callable[[Measurement], float | None]) -> float | None:
        values = [value for value in map(measure, done) if value is not None]
        return fmean(values) if values else None

    return ArmSummary(
        name=arm.name,
        runs=len(runs),
        solved=sum(_solved(result)),
        failed=len(runs) - len(done),
        ended_early=sum(not _spent_networks(run) for run in short),
        generations_run=median(run.generations or run.planned_generations for run in runs),
        generations_to_solve=_generations(result).median,
        networks_to_solve=_networks(result).median,
        generations_interval=_generations(result).interval,
        networks_interval=_networks(result).interval,
        solve_rate=statistics.share(sum(_solved(result)), len(runs)),
        unseen_score=statistics.bounded_mean(scores, 0, arm.experiment.game.top_score),
        own_game_score=statistics.bounded_mean(own, 0, arm.experiment.game.top_score),
        best_fitness=mean(lambda run: run.best_fitness),
        hidden_nodes=mean(lambda run: run.hidden_nodes),
        connections=mean(lambda run: run.connections),
        species=mean(lambda run: run.species),
        pop_size=arm.experiment.neat.get("pop_size", 1),
        peak_population=max(run.peak_population or 0 for run in runs),
        proofs=len(expected),
        immortal=sum(_immortal(result)),
        median_expected_score=median(expected) if expected else None,
        difference=None if result is baseline else _difference(result, baseline),
    )


def _difference(result: ArmResult, baseline: ArmResult) -> Difference:
    generations = _generations(result), _generations(baseline)
    networks = _networks(result), _networks(baseline)
    rate = in_generations = in_networks = fitness = None
    if share_goal(result.arm, baseline.arm):
        rate = statistics.paired_share_difference(_solved(result), _solved(baseline))
        in_generations = statistics.paired_wait_difference(*generations)
        in_networks = statistics.paired_wait_difference(*networks)
    if share_fitness(result.arm, baseline.arm):
        ours, theirs = ([run.best_fitness for run in each.runs] for each in (result, baseline))
        fitness = statistics.paired_difference(ours, theirs)
    safe = _immortal(result), _immortal(baseline)
    # Under counterexamples, being immortal is what solving means.
    is_news = any(map(any, safe)) and not (rate and result.arm.experiment.plan.counterexamples)
    top_score = result.arm.experiment.game.top_score
    return Difference(
        solve_rate=rate,
        generations_to_solve=in_generations,
        networks_to_solve=in_networks,
        unseen_score=statistics.paired_difference(_scores(result), _scores(baseline), top_score),
        immortal_rate=statistics.paired_share_difference(*safe) if is_news else None,
        best_fitness=fitness,
        generations_cut_off=statistics.cut_off(*generations),
        networks_cut_off=statistics.cut_off(*networks),
    )
