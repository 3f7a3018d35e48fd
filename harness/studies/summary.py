"""What each arm of an ablation measured, and how it differs from the first."""

import math
from collections.abc import Callable, Sequence
from statistics import median_low
from typing import Any, NamedTuple

from harness.studies import statistics
from harness.studies.finding import Finding
from harness.studies.statistics import Estimate, Wait
from harness.studies.study import Arm


class Sample(NamedTuple):
    arm: Arm
    runs: Sequence[Finding]

    @property
    def solved(self) -> list[bool]:
        return [run.solved_generation is not None for run in self.runs]

    # A run that died out or failed would not have solved later, so it is censored at its budget.
    @property
    def generations(self) -> list[Wait]:
        return [_wait(run.solved_generation, run.planned_generations) for run in self.runs]

    @property
    def evaluations(self) -> list[Wait]:
        experiment = self.arm.experiment
        budget = experiment.plan.generations * experiment.neat.get("pop_size", 1)
        return [
            _wait(run.solved_evaluations, max(run.evaluations or 0, budget)) for run in self.runs
        ]

    def values(self, measure: str) -> list[float | None]:
        return [MEANS[measure](run) for run in self.runs]


MEANS: dict[str, Callable[[Finding], float | None]] = {
    "unseen_score": lambda run: run.unseen.get("mean_score"),
    "best_fitness": lambda run: run.best_fitness,
    "hidden_nodes": lambda run: run.hidden_nodes,
    "connections": lambda run: run.connections,
    "species": lambda run: run.species,
}


def share_goal(arm: Arm, other: Arm) -> bool:
    """Whether "solved" means the same in both."""

    def goal(one: Arm) -> set[object]:
        if one.experiment.plan.counterexamples:
            return {"a proof"}
        scenarios = one.experiment.goal or one.experiment.scenarios
        return {each.model_copy(update={"weight": 1.0}) for each in scenarios}

    return goal(arm) == goal(other)


def share_fitness(arm: Arm, other: Arm) -> bool:
    first, second = arm.experiment, other.experiment
    growing = first.plan.counterexamples or second.plan.counterexamples
    return not growing and (first.fitness, first.scenarios) == (second.fitness, second.scenarios)


def summarise(sample: Sample, baseline: Sample) -> dict[str, Any]:
    runs = sample.runs
    early = [
        run.generations for run in runs if 0 < (run.generations or 0) < run.planned_generations
    ]
    summary = {
        "name": sample.arm.name,
        "runs": len(runs),
        "solved": sum(sample.solved),
        "failed": sum(run.error is not None for run in runs),
        "ended_early": len(early),
        "generations_run": median_low(run.generations or run.planned_generations for run in runs),
        "solve_rate": _data(statistics.share(sample.solved)),
        "generations_to_solve": statistics.median_wait(sample.generations),
        "evaluations_to_solve": statistics.median_wait(sample.evaluations),
    }
    summary |= proof_summary(runs[: sample.arm.proofs])
    for measure in MEANS:
        values = [value for value in sample.values(measure) if value is not None]
        summary[measure] = _data(statistics.mean(values))
    return summary | {"difference": None if sample is baseline else _differences(sample, baseline)}


def proof_summary(runs: Sequence[Finding]) -> dict[str, Any]:
    expected = [run.expectation for run in runs if run.expectation is not None]
    middle = median_low(expected) if expected else None
    return {
        "proofs": len(expected),
        "immortal": sum(run.verdict == "immortal" for run in runs),
        "median_expected_score": None if middle == math.inf else middle,
    }


def _differences(sample: Sample, baseline: Sample) -> dict[str, Any]:
    found: dict[str, Estimate | None] = {}
    if share_goal(sample.arm, baseline.arm):
        found["solve_rate"] = statistics.paired_share_difference(sample.solved, baseline.solved)
        for unit in ("generations", "evaluations"):
            waits = getattr(sample, unit), getattr(baseline, unit)
            found[f"{unit}_to_solve"] = statistics.paired_wait_difference(*waits)
    for measure in MEANS:
        if measure != "best_fitness" or share_fitness(sample.arm, baseline.arm):
            values = sample.values(measure), baseline.values(measure)
            found[measure] = statistics.paired_difference(*values)
    return {measure: _data(estimate) for measure, estimate in found.items()}


def _wait(solved_at: int | None, budget: int) -> Wait:
    return Wait(solved_at or budget, solved_at is not None)


def _data(estimate: Estimate | None) -> dict[str, float | None] | None:
    if estimate is None:
        return None
    return {key: each if math.isfinite(each) else None for key, each in estimate._asdict().items()}
