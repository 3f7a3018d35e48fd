"""From networks to their fitness: each plays the scenarios, and the outcomes become one number."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import fsum
from operator import mul
from typing import Any, NamedTuple

from harness.core.game import BatchEngine, Game, Outcome, Outcomes, Scenario
from harness.core.holdout import validation_draws
from harness.core.policy import Policy
from harness.core.results import Individual

Fitness = Callable[[Outcome], float]  # of one scenario

# Plays several policies through the same scenarios, and returns the outcomes of each.
PlayAll = Callable[[Sequence[Scenario], Sequence[Policy]], Sequence[Outcomes]]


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
        game: What they play.
        fitness: Scores the outcome of one scenario.
        goal: The scenarios that a network must pass to solve the task, if not those it trains on.
        engine: The name of one of the game's engines.
        combine: Replaces the weighted mean over the scenarios.
        play_all: Does the playing, if that is not to be done in this process alone.
    """

    def __init__(
        self,
        game: Game,
        fitness: Fitness,
        goal: Sequence[Scenario] = (),
        engine: str = "fast",
        combine: Combine | None = None,
        play_all: PlayAll | None = None,
    ) -> None:
        self.game = game
        self.fitness = fitness
        self.goal = goal
        self.engine = engine
        self.combine = combine
        self.memory: dict[Any, Any] = {}  # that of `combine`
        self.play_all = play_all
        self._goal_draws = validation_draws(goal, 1)
        self._play_goal = game.batch_engine(self._goal_draws, engine) if goal else None
        self._scenarios: Sequence[Scenario] = ()
        self._played: dict[int, _Played] = {}

    def score(
        self, scenarios: Sequence[Scenario], policies: Mapping[int, Policy]
    ) -> list[Individual]:
        """Scores a generation, whose policies are given by their keys.

        Play is deterministic, so a key that has just played these scenarios does not play again.
        """
        if scenarios != self._scenarios:
            self._prepare(scenarios)
        new = {key: policy for key, policy in policies.items() if key not in self._played}
        known = self._played | dict(zip(new, self._try(list(new.values())), strict=True))
        self._played = {key: known[key] for key in policies}
        outcomes = [each.outcomes for each in self._played.values()]
        scores = [list(map(self.fitness, each)) for each in outcomes]
        fitness: Sequence[float] = list(map(self._mean, scores))
        if self.combine:
            members = list(map(Member, policies.values(), map(tuple, outcomes), scores, fitness))
            fitness = self.combine(members, self.memory)
        return [
            Individual(key, policies[key], value, *played)
            for (key, played), value in zip(self._played.items(), fitness, strict=True)
        ]

    def _prepare(self, scenarios: Sequence[Scenario]) -> None:
        self._scenarios = scenarios
        self._played = {}
        self._play = self.game.batch_engine(scenarios, self.engine)
        self._weights = [scenario.weight for scenario in scenarios]
        self._total_weight = fsum(self._weights)

    def _try(self, policies: Sequence[Policy]) -> Iterator[_Played]:
        trained = self._outcomes(self._scenarios, self._play, policies)
        at_goal = trained
        if self._play_goal:
            at_goal = self._outcomes(self._goal_draws, self._play_goal, policies)
        for outcomes, goal_outcomes in zip(trained, at_goal, strict=True):
            score = self._mean([each.score for each in outcomes])
            passed = all(each.passed for each in outcomes)
            solved = all(each.passed for each in goal_outcomes) if self._play_goal else passed
            yield _Played(score, outcomes, passed, solved)

    def _outcomes(
        self, scenarios: Sequence[Scenario], play: BatchEngine, policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        return self.play_all(scenarios, policies) if self.play_all else play(policies)

    def _mean(self, values: Sequence[float]) -> float:
        return fsum(map(mul, values, self._weights)) / self._total_weight
