"""Plays one network through episodes that training does not use, and no further than need be."""

import math
from collections.abc import Sequence
from operator import mul
from statistics import fmean, stdev
from typing import NamedTuple, Protocol, runtime_checkable

from harness.core.game import Outcome, Scenario
from harness.core.policy import Policy
from harness.core.rollouts import Rollouts

LOOK_EVERY = 6  # episodes
STANDARD_ERRORS = 2  # by which a mean must fall short for a network to be given up


class MeanGoal(NamedTuple):
    """To solve is to reach a mean score over some episodes."""

    episodes: Sequence[Scenario]
    mark: float


@runtime_checkable
class ScoredByMeans(Protocol):
    """For a game that judges a player by its mean score, and not by passing every scenario."""

    def mean_goal(self, seed: int) -> MeanGoal | None:
        """For the run with this seed. None if nothing counts as solving."""

    def mean_goal_phrase(self) -> str:
        """That goal, in words that can follow "has"."""


def mean_score(
    rollouts: Rollouts, scenarios: Sequence[Scenario], policy: Policy, target: float | None
) -> float | None:
    """The policy's mean, by the scenarios' weights. None if it was plainly not above `target`."""
    weights = [scenario.weight for scenario in scenarios]
    outcomes: list[Outcome] = []
    may_give_up = target is not None and rollouts.game.has_chance
    look = LOOK_EVERY if may_give_up else len(scenarios)
    while True:
        [played] = rollouts.play(scenarios[len(outcomes) : look], [policy], "fast")
        outcomes += played
        weighted = list(map(mul, weights, [outcome.score for outcome in outcomes]))
        if len(outcomes) == len(scenarios):
            return math.fsum(weighted) / math.fsum(weights)
        assert target is not None
        error = stdev(weighted) / math.sqrt(look)
        if fmean(weighted) + STANDARD_ERRORS * error <= target * fmean(weights[:look]):
            return None
        look += LOOK_EVERY
