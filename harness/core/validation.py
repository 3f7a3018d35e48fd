"""Plays one network through episodes that training does not use, and no further than need be."""

import math
from collections.abc import Sequence
from operator import mul
from statistics import fmean, stdev
from typing import NamedTuple, Protocol, runtime_checkable

from harness.core.game import Outcome, Scenario
from harness.core.policy import Policy
from harness.core.rollouts import Rollouts, has_chance

LOOK_EVERY = 6  # episodes
STANDARD_ERRORS = 2  # by which a mean must fall short for a network to be given up
ALIKE_EPISODES = 30  # fewer that all score the same say little of how rare a reward is


class MeanGoal(NamedTuple):
    """To solve is to reach a mean score over some episodes."""

    episodes: Sequence[Scenario]
    mark: float


@runtime_checkable
class ScoredByMeans(Protocol):
    """A game that judges a player by its mean score, and not by passing every scenario."""

    def mean_goal(self, seed: int) -> MeanGoal | None:
        """The goal of the run with this seed, or None if nothing counts as solving."""

    def mean_goal_phrase(self) -> str:
        """The goal, in words that can follow "has"."""


def mean_score(
    rollouts: Rollouts,
    scenarios: Sequence[Scenario],
    policy: Policy,
    target: float | None,
    seen: Sequence[float] = (),
) -> float | None:
    """The policy's mean, by the scenarios' weights. None if it was plainly not above `target`.

    Scores that it has been `seen` to get elsewhere count towards their spread, but not their mean.
    Where rewards are rare, the first few episodes would otherwise show none.
    """
    weights = [scenario.weight for scenario in scenarios]
    outcomes: list[Outcome] = []
    may_give_up = target is not None and has_chance(rollouts.game)
    look = LOOK_EVERY if may_give_up else len(scenarios)
    while True:
        [played] = rollouts.play(scenarios[len(outcomes) : look], [policy], "fast")
        outcomes += played
        weighted = list(map(mul, weights, [outcome.score for outcome in outcomes]))
        if len(outcomes) == len(scenarios):
            return math.fsum(weighted) / math.fsum(weights)
        assert target is not None
        if _is_hopeless(weighted, target * fmean(weights[:look]), seen):
            return None
        look += LOOK_EVERY


def _is_hopeless(scores: Sequence[float], target: float, seen: Sequence[float]) -> bool:
    spread = stdev([*scores, *seen])
    if not spread and fmean(scores) < target and len(scores) < ALIKE_EPISODES:
        return False
    return fmean(scores) + STANDARD_ERRORS * spread / math.sqrt(len(scores)) <= target
