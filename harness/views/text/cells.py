"""A study's numbers as a reader should see them."""

import math

from harness.studies.measures import Better, Measure
from harness.studies.statistics import Estimate, Lead
from harness.views.text.words import capitalised, significant

NO_VALUE = "n/a"


def amount(measure: Measure, value: float) -> str:
    if measure.is_share:
        return f"{value:.0%}"
    if value == -math.inf:
        return "failed"
    if value == math.inf:
        return "never" if measure.better is Better.LOWER else "infinite"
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
    if measure.test:
        parts.append(f"on {measure.test}")
    return ", ".join(parts)


def chance_ahead(lead: float) -> float:
    """Of two runs, one from each side, the percentage in which ours is ahead. A tie counts half."""
    return 50 + 50 * lead


def ahead(lead: Lead) -> str:
    text = f"{chance_ahead(lead.value):.0f}%"
    if math.isfinite(lead.low):
        text += f" ({chance_ahead(lead.low):.0f}% to {chance_ahead(lead.high):.0f}%)"
    return text


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.2g}"


def p_phrase(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"
