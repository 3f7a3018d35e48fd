"""An ablation's summaries as tables of text."""

import math
from collections.abc import Callable, Mapping, Sequence

from harness.files.table import Table
from harness.studies.statistics import Contrast, Estimate
from harness.studies.summary import ArmSummary
from harness.views.table import describe, number

NOT_SHARED = "n/a"
Columns = dict[str, Callable[[ArmSummary], str]]


def summary_tables(
    arms: Sequence[ArmSummary], tested_on: Mapping[str, object], score: str, notes: Sequence[str]
) -> list[Table]:
    """`score` is the unit of a score with its cap, such as "pipes, of 1,000"."""
    tables = [_solving_table(arms, notes), _champion_table(arms, tested_on, score)]
    return [*tables, _difference_table(arms, score)] if len(arms) > 1 else tables


def _solving_table(arms: Sequence[ArmSummary], notes: Sequence[str]) -> Table:
    columns: Columns = {
        "Solved": lambda arm: f"{arm.solved} of {arm.runs}",
        "Solve rate, %": lambda arm: _interval(arm.solve_rate, scale=100),
        "Generations to solve": lambda arm: _median(
            arm.generations_to_solve, arm.generations_interval
        ),
        "Networks played to solve": lambda arm: _median(
            arm.networks_to_solve, arm.networks_interval
        ),
        "Species, mean": lambda arm: number(arm.species),
    }
    notes = [
        "Time to solve is a median over all runs, with the unsolved ones last. "
        "Brackets are 95% intervals.",
        *notes,
    ]
    if any(arm.ended_early for arm in arms):
        columns["Ended early"] = lambda arm: str(arm.ended_early)
        columns["Generations run, median"] = lambda arm: number(arm.generations_run)
    if any(arm.peak_population > arm.pop_size for arm in arms):
        columns["Largest population"] = lambda arm: f"{arm.peak_population:,} of {arm.pop_size:,}"
        notes.append("A population grows past its pop_size when its species' elites do not fit.")
    if any(arm.failed for arm in arms):
        columns["Failed"] = lambda arm: str(arm.failed)
        notes.append("A failed run counts as unsolved. Its cause is in runs.csv.")
    return _table("Solving", arms, columns, notes)


def _champion_table(
    arms: Sequence[ArmSummary], tested_on: Mapping[str, object], score: str
) -> Table:
    columns: Columns = {f"Unseen score, {score}": lambda arm: _interval(arm.unseen_score)}
    notes = [f"Every champion is tested on the same game: {describe(tested_on)}."]
    if any(arm.own_game_score for arm in arms):
        columns["Score on its own game"] = lambda arm: _interval(
            arm.own_game_score or arm.unseen_score
        )
        notes.append("Solving and fitness are on the game that each arm trained on.")
    columns["Hidden nodes"] = lambda arm: number(arm.hidden_nodes)
    columns["Connections"] = lambda arm: number(arm.connections)
    if proofs := max(arm.proofs for arm in arms):
        columns["Expected score, no cap"] = lambda arm: number(arm.median_expected_score)
        notes.append(f"The expected score is exact: the median over the first {proofs} seeds.")
    if any(arm.immortal for arm in arms):
        columns["Immortal"] = lambda arm: f"{arm.immortal} of {arm.proofs}"
    return _table("Champions", arms, columns, notes)


def _table(title: str, arms: Sequence[ArmSummary], columns: Columns, notes: list[str]) -> Table:
    rows = [[arm.name, *(cell(arm) for cell in columns.values())] for arm in arms]
    return Table(title, ["Arm", *columns], rows, notes)


def _difference_table(arms: Sequence[ArmSummary], score: str) -> Table:
    immortal = any(arm.difference and arm.difference.immortal_rate for arm in arms)
    rows = [
        [
            arm.name,
            _interval(found.solve_rate, 100, "+"),
            _wait(found.generations_to_solve, found.generations_cut_off),
            _wait(found.networks_to_solve, found.networks_cut_off),
            _interval(found.unseen_score, sign="+"),
            *[_interval(found.immortal_rate, 100, "+")] * immortal,
            _interval(found.best_fitness, sign="+"),
        ]
        for arm in arms
        if (found := arm.difference)
    ]
    header = ["Arm", "Solve rate, points", "Generations to solve", "Networks to solve"]
    notes = [
        'Means over paired seeds. "Within" is the smaller budget that a run of either arm used '
        "up, or else the longest time taken: "
        "a run that had not solved by then counts as taking that long. "
        "The intervals are not corrected; * marks what is established after Holm's correction."
    ]
    if any(NOT_SHARED in row for row in rows):
        notes.append(f"{NOT_SHARED}: the arms define it differently, or no pair of runs has it.")
    header += [f"Unseen score, {score}", *["Immortal, points"] * immortal, "Best fitness"]
    return Table(f"Difference from {arms[0].name}", header, rows, notes)


def _median(value: float | None, interval: tuple[float, float]) -> str:
    if interval == (0, math.inf) or interval[0] == math.inf:
        return number(value, "not reached")
    low, high = (number(each).replace("infinite", "never") for each in interval)
    return f"{number(value, 'not reached')} ({low} to {high})"


def _wait(estimate: Contrast | None, cut_off: float) -> str:
    return _interval(estimate, sign="+") + (f" within {cut_off:,.0f}" if estimate else "")


def _interval(estimate: Estimate | Contrast | None, scale: int = 1, sign: str = "") -> str:
    if not estimate:
        return NOT_SHARED
    value = sign * (estimate.value > 0) + number(estimate.value * scale)
    value += "*" * getattr(estimate, "established", False)
    if estimate.low == -math.inf:
        return value
    return f"{value} ({number(estimate.low * scale)} to {number(estimate.high * scale)})"
