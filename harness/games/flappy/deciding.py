"""When a network's outputs mean a flap."""

from harness.core.jit import shared

# As the key `flaps_on` names them. The first two read one output, and the others compare two.
RULES = ("high", "low", "first", "second")
HIGH, LOW, FIRST, SECOND = range(4)


@shared
def outputs_for(rule: int) -> int:
    return 1 if rule < FIRST else 2


@shared
def flaps(rule: int, threshold: float, first: float, last: float) -> bool:
    """From the first and the last output. Of two that are equal, the first counts as the larger."""
    if rule == HIGH:
        return first >= threshold
    if rule == LOW:
        return first < threshold
    return (last > first) == (rule == SECOND)
