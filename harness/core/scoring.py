"""From networks to their fitness: each plays the scenarios, and the outcomes become one number."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import fsum
from operator import mul
from typing import Any, NamedTuple

from harness.core.game import Outcome, Scenario
from harness.core.policy import Policy
from harness.core.results import Individual
from harness.core.rollouts import Rollouts

Fitness = Callable[[Outcome], float]  # of one scenario


class Member(NamedTuple):
    """One network of a generation, as a `combine` function sees it."""

    network: Policy
    outcomes: Sequence[Outcome]
    scores: Sequence[float]  # the fitness function's, one a scenario
    mean: float  # of those, by the scenarios' weights: the paper's AFF


# Takes a generation and a memory that lasts for the run, and returns each member's fitness.
Combine = Callable[[Sequence[Member], dict[Any, Any]], Sequence[float]]


def worst(generation: Sequence[Member], _: object) -> list[float]:
    """The combination `min`: a network is as fit as its worst scenario."""
    return [min(member.scores) for member in generation]


class _Played(NamedTuple):
    score: float
    outcomes: Sequence[Outcome]
    passed: bool
    solved: bool


class Scorer:
    """Plays networks through scenarios, and gives each its fitness.

    Args:
        rollouts: Does the playing.
        fitness: Scores the outcome of one scenario.
        goal: Fixed scenarios that a network must pass to solve the task, if not those it trains on.
        combine: Replaces the weighted mean over the scenarios.
    """

    def __init__(
        self,
        rollouts: Rollouts,
        fitness: Fitness,
        goal: Sequence[Scenario] = (),
        combine: Combine | None = None,
    ) -> None:
        self.rollouts = rollouts
        self.game = rollouts.game
        self.engine = rollouts.engine
        self.fitness = fitness
        self.goal = goal
        self.combine = combine
        self.memory: dict[Any, Any] = {}  # that of `combine`
        self._scenarios: Sequence[Scenario] = ()
        self._played: dict[int, _Played] = {}

    def score(
        self, scenarios: Sequence[Scenario], policies: Mapping[int, Policy]
    ) -> list[Individual]:
        """Scores a generation, whose policies are given by their keys."""
        self.play(scenarios, policies)
        scores = [list(map(self.fitness, played.outcomes)) for played in self._played.values()]
        fitness: Sequence[float] = list(map(self._mean, scores))
        if self.combine:
            outcomes = [tuple(played.outcomes) for played in self._played.values()]
            members = list(map(Member, policies.values(), outcomes, scores, fitness))
            fitness = self.combine(members, self.memory)
        return [
            Individual(key, policies[key], value, *played)
            for (key, played), value in zip(self._played.items(), fitness, strict=True)
        ]

    def play(self, scenarios: Sequence[Scenario], policies: Mapping[int, Policy]) -> None:
        """Play is deterministic, so a key that has just played these scenarios does not again."""
        if scenarios != self._scenarios:
            self._scenarios = scenarios
            self._played = {}
            self._weights = [scenario.weight for scenario in scenarios]
            self._total_weight = fsum(self._weights)
        new = {key: policy for key, policy in policies.items() if key not in self._played}
        known = self._played | dict(zip(new, self._try(list(new.values())), strict=True))
        self._played = {key: known[key] for key in policies}

    def _try(self, policies: Sequence[Policy]) -> Iterator[_Played]:
        trained = self.rollouts.play(self._scenarios, policies)
        at_goal = self.rollouts.play(self.goal, policies) if self.goal else trained
        for outcomes, goal_outcomes in zip(trained, at_goal, strict=True):
            score = self._mean([outcome.score for outcome in outcomes])
            passed = all(outcome.passed for outcome in outcomes)
            solved = all(outcome.passed for outcome in goal_outcomes) if self.goal else passed
            yield _Played(score, outcomes, passed, solved)

    def _mean(self, values: Sequence[float]) -> float:
        return fsum(map(mul, values, self._weights)) / self._total_weight
