"""A study's numbers as a reader should see them."""

import math

from harness.studies.measures import Measure
from harness.studies.permutation import Ahead
from harness.studies.results import BaselineResult
from harness.studies.statistics import LEVEL, Estimate
from harness.views.text.words import capitalised, significant

NO_VALUE = "n/a"


def amount(measure: Measure, value: float) -> str:
    if measure.is_share:
        return f"{value:.0%}"
    if measure.merit(value) == -math.inf:
        return "never" if measure.clock else "failed"
    if value == math.inf:
        return "infinite"
    return significant(value)


def estimate(measure: Measure, found: Estimate | None, runs: int) -> str:
    """With its interval, and with the count behind it if that is not the arm's `runs`."""
    if found is None:
        return NO_VALUE
    text = amount(measure, found.value)
    low = amount(measure, found.low)
    high = amount(measure, found.high)
    if math.isfinite(found.low) and math.isfinite(found.high):
        text += f" ({low} to {high})"
    elif math.isfinite(found.low):
        text += f" ({low} or more)"
    elif math.isfinite(found.high):
        text += f" ({high} or less)"
    return text + from_runs(found.runs, runs)


def from_runs(count: int, runs: int) -> str:
    return "" if count == runs else f", from {count} of {runs} runs"


def heading(measure: Measure) -> str:
    parts = [capitalised(measure.name)]
    if measure.unit not in measure.name:
        parts.append(measure.unit)
    if measure.test_name:
        parts.append(f"on {measure.test_name}")
    return ", ".join(parts)


def typical(measure: Measure, found: Estimate | None) -> str:
    """An estimate's median or share, without its interval."""
    return amount(measure, found.value) if found else NO_VALUE


def baseline(measure: Measure, player: BaselineResult) -> str:
    """An untrained player has only the numbers that the game gives of a test."""
    if not measure.summary_key:
        return ""
    text = amount(measure, player.summaries[measure.test][measure.summary_key])
    note = player.notes[measure.test]
    return f"{text} ({note})" if note else text


def ahead(result: Ahead) -> str:
    if not result.interval:
        return f"{result.value:.0%}"
    low, high = map(_percent, result.interval)
    return f"{result.value:.0%} ({low} to {high})"


def _percent(end: float) -> str:
    """An end of an interval. Rounding never moves it on to 50, which would change the verdict."""
    rounded = round(100 * end)
    if rounded == 50 and end != 0.5:
        tenths = math.ceil(1000 * end) if end > 0.5 else math.floor(1000 * end)
        return f"{tenths / 10}"
    return str(rounded)


def p_value(p: float) -> str:
    """Nor does rounding move it on to 0.05."""
    if p < LEVEL:
        p = min(p, LEVEL - 0.001)
    return "< 0.001" if p < 0.001 else f"{p:.2g}"


def p_phrase(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"
