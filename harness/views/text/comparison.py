"""The table of `compare`: every player's scores, and what its training cost."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

from harness.files.table import TextTable
from harness.studies.comparison import ComparisonPlan, Scores
from harness.studies.measures import Better, Measure
from harness.views.text.cells import NO_VALUE, from_runs
from harness.views.text.words import describe, number

_COSTS = ("Seeds", "Generations allowed", "Frames", "CPU-seconds")


def comparison_table(
    plan: ComparisonPlan, players: Sequence[Scores], world: Mapping[str, object]
) -> TextTable:
    measures = plan.measures
    rows = [
        [player.name, *(_scores(player, each) for each in measures), *_costs(player)]
        for player in players
    ]
    notes = [
        "Figures are medians over seeds, with the lowest and highest in brackets.",
        f"Unless a condition changes it, all play the same game: {describe(world)}.",
    ]
    header = ["Player", *(each.name for each in measures), *_COSTS]
    return TextTable(plan.file.title, header, rows, [*notes, *plan.file.notes])


def _scores(player: Scores, measure: Measure) -> str:
    values = player.scores.get(measure.name, [])
    if not values:
        return NO_VALUE
    if measure.better is Better.HIGHER:  # a failed run counts as the worst
        text = _spread([*values, *[-math.inf] * player.failed])
    else:
        text = _spread(values) + from_runs(len(values), len(values) + player.failed)
    note = player.notes.get(measure.name)
    return f"{text} ({note})" if note else text


def _spread(values: Sequence[float]) -> str:
    middle, low, high = (
        "failed" if value == -math.inf else number(value)
        for value in (median(values), min(values), max(values))
    )
    return middle if low == high else f"{middle} ({low} to {high})"


def _costs(player: Scores) -> list[str]:
    if not player.runs:
        return [""] * len(_COSTS)
    seeds = f"{player.runs} ({player.failed} failed)" if player.failed else str(player.runs)
    spent = [
        number(median(each)) if each else NO_VALUE for each in (player.frames, player.cpu_seconds)
    ]
    return [seeds, f"{player.budget:,}", *spent]
