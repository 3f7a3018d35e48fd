"""The tables of `compare` and `tune`."""

from collections.abc import Mapping, Sequence
from statistics import median

from harness.files.table import Table
from harness.studies.comparison import ComparisonFile, Scores
from harness.views.table import describe, number


def comparison_table(
    plan: ComparisonFile, rows: Sequence[Scores], world: Mapping[str, object]
) -> Table:
    headings = [heading for condition in plan.conditions for heading in condition.columns.values()]
    lines = []
    for row in rows:
        line = [row.name]
        for heading in headings:
            note = row.notes.get(heading)
            line.append(_spread(row.scores.get(heading, [])) + (f" ({note})" if note else ""))
        if row.runs:
            line += [f"{row.runs} ({row.failed} failed)" if row.failed else f"{row.runs}"]
            line += [f"{row.budget:,}"]
            line += [number(median(v) if v else None) for v in (row.frames, row.cpu_seconds)]
        lines.append(line + [""] * (len(headings) + 5 - len(line)))
    header = ["Player", *headings, "Seeds", "Generations allowed", "Frames", "CPU-seconds"]
    notes = [
        "Figures are medians over seeds, with the lowest and highest in brackets.",
        f"Unless a condition changes it, all play the same game: {describe(world)}.",
    ]
    return Table(plan.title, header, lines, [*notes, *plan.notes])


def tuning_table(
    original: Mapping[str, object], best: Mapping[str, object], importances: Mapping[str, float]
) -> Table:
    def text(value: object) -> str:
        return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)

    keys = sorted(best, key=lambda key: -importances.get(key, 0))
    shares = {key: f"{100 * share:.0f}" for key, share in importances.items()}
    rows = [[key, text(original.get(key)), text(best[key]), shares.get(key, "n/a")] for key in keys]
    header = ["Setting", "Original", "Tuned", "Importance, %"]
    note = "Importance is each setting's share in what set the best trials apart; it is rough."
    return Table("Which settings mattered", header, rows, [note])


def _spread(values: Sequence[float]) -> str:
    if not values:
        return "n/a"
    middle, low, high = map(number, (median(values), min(values), max(values)))
    return middle if low == high else f"{middle} ({low} to {high})"
