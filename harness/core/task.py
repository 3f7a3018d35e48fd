"""A game and a fitness function: what turns networks into numbers."""

from collections.abc import Callable, Mapping, Sequence
from math import fsum
from operator import mul
from typing import Any, NamedTuple

from harness.core.game import Game, Outcome, Scenario
from harness.core.holdout import validation_draws
from harness.core.policy import Policy
from harness.core.results import Individual

Fitness = Callable[[Outcome], float]  # of one scenario


class Member(NamedTuple):
    """One network of a generation, as a `combine` function sees it."""

    network: Policy
    outcomes: Sequence[Outcome]
    scores: Sequence[float]  # the fitness function's, one a scenario
    mean: float  # of those, by the scenarios' weights: the paper's AFF


Combine = Callable[[Sequence[Member], dict[Any, Any]], Sequence[float]]  # also gets a memory


def worst(generation: Sequence[Member], _: object) -> list[float]:
    return [min(member.scores) for member in generation]


class _Played(NamedTuple):
    score: float
    outcomes: Sequence[Outcome]
    passed: bool
    solved: bool


class Task:
    def __init__(
        self,
        game: Game,
        fitness: Fitness,
        goal: Sequence[Scenario] = (),
        engine: str = "fast",
        combine: Combine | None = None,
    ) -> None:
        self.game, self.fitness, self.goal, self.engine = game, fitness, goal, engine
        self.combine = combine
        self.memory: dict[Any, Any] = {}
        self._play_goal = game.engine(validation_draws(goal, 1), engine) if goal else None
        self._scenarios: Sequence[Scenario] = ()
        self._played: dict[int, _Played] = {}

    def score(
        self, scenarios: Sequence[Scenario], policies: Mapping[int, Policy]
    ) -> list[Individual]:
        """Play is deterministic, so a key that has just played these scenarios need not again."""
        if scenarios != self._scenarios:
            self._scenarios, self._played = scenarios, {}
            self._play = self.game.engine(scenarios, self.engine)
            self._weights = [scenario.weight for scenario in scenarios]
            self._total_weight = fsum(self._weights)
        self._played = {key: self._played.get(key) or self._try(p) for key, p in policies.items()}
        outcomes = [each.outcomes for each in self._played.values()]
        scores = [[*map(self.fitness, each)] for each in outcomes]
        fitness: Sequence[float] = [*map(self._mean, scores)]
        if self.combine:
            members = map(Member, policies.values(), map(tuple, outcomes), scores, fitness)
            fitness = self.combine([*members], self.memory)
        return [
            Individual(key, policies[key], value, *played)
            for (key, played), value in zip(self._played.items(), fitness, strict=True)
        ]

    def _try(self, policy: Policy) -> _Played:
        outcomes = self._play(policy)
        passed = solved = all(each.passed for each in outcomes)
        if self._play_goal:
            solved = all(each.passed for each in self._play_goal(policy))
        return _Played(self._mean([each.score for each in outcomes]), outcomes, passed, solved)

    def _mean(self, values: Sequence[float]) -> float:
        return fsum(map(mul, values, self._weights)) / self._total_weight
