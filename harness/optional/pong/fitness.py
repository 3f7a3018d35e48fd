"""The Pong paper's fitness functions, and two of ours. Trial 5 is trial 4 with smaller pieces."""

import math

from harness.optional.pong.match import Outcome
from harness.optional.pong.rules import HEIGHT


def trial_1(outcome: Outcome) -> float:
    """The share of balls returned."""
    return outcome.hit_rate


def trial_2(outcome: Outcome) -> float:
    """Also rewards moving less than the ball, from five hits on."""
    thrift = (1 - outcome.paddle_travel / outcome.ball_travel) / 16
    return trial_1(outcome) + (thrift if outcome.hits >= 5 else 0)


def trial_3(outcome: Outcome) -> float:
    """Also rewards each point won."""
    return trial_2(outcome) + outcome.score


def trial_4(outcome: Outcome) -> float:
    """Also rewards predicting the ball. As printed, the paper rewards bad predictions."""
    return trial_3(outcome) + 1 / (1 + math.exp(outcome.prediction_error))


def trial_6(outcome: Outcome, wall_penalty: float = 1e-7) -> float:
    """Also charges for each frame at a wall. As printed, the paper pays for them."""
    return trial_4(outcome) - wall_penalty * outcome.wall_frames


def minimal(outcome: Outcome, returns: int = 3, gamma: float = 0.08) -> float:
    """After Cordeiro et al.: the share of a short rally completed, less the distance missed by."""
    share = 1.0 if outcome.passed else outcome.hits / returns
    return share - gamma * outcome.miss_distance / HEIGHT


def centred(outcome: Outcome) -> float:
    """The hit rate, less how far from the paddle's centre the balls arrived."""
    return outcome.hit_rate - 2 * outcome.off_centre / HEIGHT
