"""The shipped fitness functions. Each scores one scenario; the harness takes a weighted mean."""

from functools import wraps
from itertools import product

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


def extreme_deaths(passed: Outcome, dies_after_scoring: bool) -> list[Outcome]:
    """The corners of all the ways to fail a scenario, given the outcome of passing it.

    Each function above only rises or only falls with the frames, the score and ΔY, whatever its
    parameters. So no death is fitter than the fittest of these. A new function must keep to that.
    """
    most = passed.score if dies_after_scoring else passed.score - 1
    half = passed.opening / 2
    heights = (-2 * HEIGHT, -half, half, 2 * HEIGHT)  # ΔY is 0 at `half`; for the authors, `-half`
    return [
        passed._replace(died=True, frames=frames, score=score, y=y, gap_top=0)  # type: ignore[arg-type]
        for frames, score, y in product((1, passed.frames), (0, most), heights)
    ]
