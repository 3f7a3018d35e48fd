"""The tables that describe each arm of an ablation by itself."""

from collections.abc import Mapping, Sequence

from harness.files.table import TextTable
from harness.studies.analysis import ArmSummary
from harness.studies.effects import Standings
from harness.studies.measures import SOLVE_RATE
from harness.views.text import cells
from harness.views.text.words import describe, significant

Columns = dict[str, list[str]]  # each heading's cells, an arm at a time


def solving_table(
    arms: Sequence[ArmSummary], standings: Sequence[Standings], loading_notes: Sequence[str]
) -> TextTable:
    can_solve = any(each.measure is SOLVE_RATE for each in standings)
    columns: Columns = {}
    medians = "Fitness is the median over all runs."
    if can_solve:
        columns["Solved"] = [f"{arm.solved} of {arm.runs}" for arm in arms]
        medians = "Times and fitness are medians over all runs, with unsolved runs last."
    notes = [f"{medians} Brackets are 95% intervals.", *loading_notes]
    if any(arm.failed for arm in arms):
        columns["Failed"] = [str(arm.failed) for arm in arms]
        notes.append("A failed run counts as the worst. Its cause is in runs.csv.")
    of_training = [each for each in standings if each.measure.is_of_training]
    of_training.sort(key=lambda each: each.measure is not SOLVE_RATE)
    columns |= _measure_columns(arms, of_training)
    columns["Species, mean"] = [_mean(arm, arm.species) for arm in arms]
    if any(arm.settled for arm in arms):
        notes.append(
            "Runs ended once they had solved, as nothing that is compared could change. "
            "So species are counted up to there; --full runs the whole budget."
        )
    if any(arm.ended_early for arm in arms):
        columns["Ended by itself"] = [f"{arm.ended_early} of {arm.runs}" for arm in arms]
        notes.append("A run ends by itself at a proof, convergence, extinction or a threshold.")
    if any(arm.peak_population > arm.pop_size for arm in arms):
        largest = max(arms, key=lambda arm: arm.peak_population / arm.pop_size)
        notes.append(
            "A population can grow past its pop_size, as when its species' elites do not fit. "
            f"In {largest.name}, one grew from {largest.pop_size:,} to "
            f"{largest.peak_population:,} genomes."
        )
    return _table("Solving" if can_solve else "Training", arms, columns, notes)


def champion_table(
    arms: Sequence[ArmSummary], standings: Sequence[Standings], tested_on: Mapping[str, object]
) -> TextTable:
    """`tested_on` is the first test, which is also the game of the proofs."""
    of_champions = [each for each in standings if not each.measure.is_of_training]
    columns = _measure_columns(arms, of_champions)
    columns["Hidden nodes, mean"] = [_mean(arm, arm.hidden_nodes) for arm in arms]
    columns["Connections, mean"] = [_mean(arm, arm.connections) for arm in arms]
    test = f"Every champion is tested on the same game: {describe(tested_on)}."
    if any(each.measure.test for each in of_champions):
        test = (
            f"Every champion takes the same tests, earlier ones included. The first has "
            f"{describe(tested_on)}, and a heading names what its own test changes."
        )
    notes = [
        test,
        "A champion's score is its mean over a test's episodes, and the table gives the median.",
    ]
    proved = [
        value for each in of_champions if each.measure.needs_proof for value in each.values[0]
    ]
    if any(value and value > 0 for value in proved):
        notes.append("The expected score is exact, by proof, and has no cap.")
    if any(cells.NO_VALUE in column for column in columns.values()):
        notes.append(f"{cells.NO_VALUE}: these champions cannot be proved, or have no such value.")
    return _table("Champions", arms, columns, notes)


def _measure_columns(arms: Sequence[ArmSummary], standings: Sequence[Standings]) -> Columns:
    columns = {}
    for each in standings:
        estimates = [each.estimate(index) for index in range(len(arms))]
        is_all_zero = each.measure.is_share and not any(one and one.value for one in estimates)
        if any(estimates) and not is_all_zero:
            columns[cells.heading(each.measure)] = [
                cells.estimate(each.measure, estimate, arm.runs)
                for estimate, arm in zip(estimates, arms, strict=True)
            ]
    return columns


def _mean(arm: ArmSummary, value: float | None) -> str:
    if value is None:
        return cells.NO_VALUE
    return significant(value) + cells.from_runs(arm.runs - arm.failed, arm.runs)


def _table(title: str, arms: Sequence[ArmSummary], columns: Columns, notes: list[str]) -> TextTable:
    rows = [list(row) for row in zip([arm.name for arm in arms], *columns.values(), strict=True)]
    return TextTable(title, ["Arm", *columns], rows, notes)
