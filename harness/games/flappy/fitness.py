"""The shipped fitness functions. Each scores one scenario; the harness takes a weighted mean."""

from functools import wraps

from harness.games.flappy.flight import Outcome
from harness.games.flappy.rules import HEIGHT


def paper(
    outcome: Outcome,
    alpha: float = 1.0,
    beta: float = 1.0,
    gamma: float = 0.08,
    td_max: float = 195,
) -> float:
    """The scenario fitness function (SFF) of Cordeiro et al."""
    return (
        alpha * outcome.distance / td_max
        + beta * outcome.score / outcome.pipes
        - gamma * outcome.delta_y / HEIGHT
    )


@wraps(paper, assigned=())  # lends it the parameters, which are checked before a run
def authors_code(outcome: Outcome, **weights: float) -> float:
    """The SFF as the authors ran it, with ΔY measured from half an opening above the gap."""
    raised = outcome._replace(gap_top=outcome.gap_top - outcome.opening)
    return paper(raised, **weights)


def pipes(outcome: Outcome) -> float:
    """Pipes scored, with frames survived breaking ties."""
    return outcome.score + outcome.frames / (outcome.frames + 1000)


def survival(outcome: Outcome, gamma: float = 0.1) -> float:
    """1 for passing and under half for dying, so that one more scenario passed always pays."""
    if outcome.passed:
        return 1.0
    return 0.5 * outcome.frames / (40 + 50 * outcome.pipes) - gamma * outcome.delta_y / HEIGHT


def tutorial(outcome: Outcome, frame: float = 0.1, pipe: float = 5, crash: float = -1) -> float:
    """What most tutorials pay."""
    return frame * outcome.frames + pipe * outcome.score + crash * outcome.died
