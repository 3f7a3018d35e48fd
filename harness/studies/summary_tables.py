"""An ablation's summaries as tables of text."""

from collections.abc import Callable, Sequence
from typing import Any

from harness.display.table import Table, number

NOT_SHARED = "n/a"
Columns = dict[str, Callable[[dict[str, Any]], str]]


def summary_tables(arms: Sequence[dict[str, Any]]) -> list[Table]:
    tables = [_solving_table(arms), _champion_table(arms)]
    return [*tables, _difference_table(arms)] if len(arms) > 1 else tables


def _solving_table(arms: Sequence[dict[str, Any]]) -> Table:
    columns: Columns = {
        "Solved": lambda arm: f"{arm['solved']} of {arm['runs']}",
        "Solve rate, %": lambda arm: _interval(arm["solve_rate"], scale=100),
        "Generations": lambda arm: number(arm["generations_to_solve"], "not reached"),
        "Evaluations": lambda arm: number(arm["evaluations_to_solve"], "not reached"),
        "Species": lambda arm: _value(arm["species"]),
    }
    notes = ["Time to solve is a median with unsolved runs censored. Brackets are 95% intervals."]
    if any(arm["ended_early"] for arm in arms):
        columns["Ended early"] = lambda arm: str(arm["ended_early"])
        columns["Median length"] = lambda arm: number(arm["generations_run"])
    if any(arm["failed"] for arm in arms):
        columns["Failed"] = lambda arm: str(arm["failed"])
        notes.append("A failed run counts as unsolved. Its cause is in runs.csv.")
    return _table("Solving", arms, columns, notes)


def _champion_table(arms: Sequence[dict[str, Any]]) -> Table:
    columns: Columns = {
        "Unseen score": lambda arm: _interval(arm["unseen_score"]),
        "Hidden nodes": lambda arm: _value(arm["hidden_nodes"]),
        "Connections": lambda arm: _value(arm["connections"]),
    }
    notes = []
    if proofs := max(arm["proofs"] for arm in arms):
        columns["Expected score"] = lambda arm: number(
            arm["median_expected_score"], "infinite" if arm["proofs"] else NOT_SHARED
        )
        notes.append(f"The expected score is exact: the median over the first {proofs} seeds.")
    if any(arm["immortal"] for arm in arms):
        columns["Immortal"] = lambda arm: f"{arm['immortal']} of {arm['proofs']}"
    return _table("Champions", arms, columns, notes)


def _table(title: str, arms: Sequence[dict[str, Any]], columns: Columns, notes: list[str]) -> Table:
    rows = [[arm["name"], *(cell(arm) for cell in columns.values())] for arm in arms]
    return Table(title, ["Arm", *columns], rows, notes)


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


def _value(estimate: dict[str, Any] | None) -> str:
    return number(estimate["value"] if estimate else None, NOT_SHARED)


def _interval(estimate: dict[str, Any] | None, scale: int = 1, signed: bool = False) -> str:
    if not estimate:
        return NOT_SHARED
    value = "+" * (signed and estimate["value"] > 0) + number(estimate["value"] * scale)
    if estimate["low"] is None:
        return value
    return f"{value} ({number(estimate['low'] * scale)} to {number(estimate['high'] * scale)})"
