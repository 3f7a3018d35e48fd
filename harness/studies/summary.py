"""What each arm of an ablation measured, and how it differs from the first."""

import math
from collections.abc import Callable, Sequence
from statistics import median_low
from typing import Any, NamedTuple

from harness.display.table import Table, number
from harness.studies import statistics
from harness.studies.finding import Finding
from harness.studies.statistics import Estimate, Wait
from harness.studies.study import Arm

NOT_SHARED = "n/a"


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


def summary_tables(arms: Sequence[dict[str, Any]]) -> list[Table]:
    columns: dict[str, Callable[[dict[str, Any]], str]] = {
        "Arm": lambda arm: arm["name"],
        "Solved": lambda arm: f"{arm['solved']} of {arm['runs']}",
        "Solve rate, %": lambda arm: _interval(arm["solve_rate"], scale=100),
        "Generations to solve": lambda arm: number(arm["generations_to_solve"], "not reached"),
        "Evaluations to solve": lambda arm: number(arm["evaluations_to_solve"], "not reached"),
        "Unseen score": lambda arm: _interval(arm["unseen_score"]),
        "Hidden nodes": lambda arm: _value(arm["hidden_nodes"]),
        "Connections": lambda arm: _value(arm["connections"]),
        "Species": lambda arm: _value(arm["species"]),
    }
    notes = ["Time to solve is a median with unsolved runs censored. Brackets are 95% intervals."]
    if proofs := max(arm["proofs"] for arm in arms):
        columns["Expected score"] = lambda arm: number(
            arm["median_expected_score"], "infinite" if arm["proofs"] else NOT_SHARED
        )
        notes.append(f"The expected score is exact: the median over the first {proofs} seeds.")
    if any(arm["immortal"] for arm in arms):
        columns["Immortal"] = lambda arm: f"{arm['immortal']} of {arm['proofs']}"
    if any(arm["ended_early"] for arm in arms):
        columns["Ended early"] = lambda arm: str(arm["ended_early"])
        columns["Median generations run"] = lambda arm: str(arm["generations_run"])
    if any(arm["failed"] for arm in arms):
        columns["Failed"] = lambda arm: str(arm["failed"])
        notes.append("A failed run counts as unsolved. Its cause is in runs.csv.")
    rows = [[cell(arm) for cell in columns.values()] for arm in arms]
    tables = [Table("Arms", list(columns), rows, notes)]
    return [*tables, _difference_table(arms)] if len(arms) > 1 else tables


def _difference_table(arms: Sequence[dict[str, Any]]) -> Table:
    measures = {
        "solve_rate": "Solve rate, points",
        "generations_to_solve": "Generations to solve",
        "evaluations_to_solve": "Evaluations to solve",
        "unseen_score": "Unseen score",
        "best_fitness": "Best fitness",
    }
    rows = [
        [arm["name"]]
        + [
            _interval(arm["difference"].get(key), 100 if key == "solve_rate" else 1, signed=True)
            for key in measures
        ]
        for arm in arms[1:]
    ]
    notes = ["Means over paired seeds. An unsolved run counts as taking the whole budget."]
    if any(NOT_SHARED in row for row in rows):
        notes.append(f"{NOT_SHARED}: the arms define it differently, or no pair of runs has it.")
    return Table(f"Difference from {arms[0]['name']}", ["Arm", *measures.values()], rows, notes)


def _wait(solved_at: int | None, budget: int) -> Wait:
    return Wait(solved_at or budget, solved_at is not None)


def _data(estimate: Estimate | None) -> dict[str, float | None] | None:
    if estimate is None:
        return None
    return {key: each if math.isfinite(each) else None for key, each in estimate._asdict().items()}


def _value(estimate: dict[str, Any] | None) -> str:
    return number(estimate["value"] if estimate else None, NOT_SHARED)


def _interval(estimate: dict[str, Any] | None, scale: int = 1, signed: bool = False) -> str:
    if not estimate:
        return NOT_SHARED
    value = "+" * (signed and estimate["value"] > 0) + number(estimate["value"] * scale)
    if estimate["low"] is None:
        return value
    return f"{value} ({number(estimate['low'] * scale)} to {number(estimate['high'] * scale)})"
