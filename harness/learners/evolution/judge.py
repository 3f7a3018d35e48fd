"""Plays networks through a set of scenarios and weighs the results."""

from collections.abc import Callable, Mapping, Sequence
from math import fsum
from operator import mul
from typing import NamedTuple

from harness.games.base import Game, Outcome, Policy, Scenario
from harness.learners.base import Performance


class _Played(NamedTuple):
    score: float
    outcomes: Sequence[Outcome]
    passed: bool
    solved: bool


class Judge:
    def __init__(
        self,
        game: Game,
        engine: str,
        fitness: Callable[[Outcome], float],
        scenarios: Sequence[Scenario],
        goal: Sequence[Scenario] = (),
    ) -> None:
        self.game, self.fitness, self.scenarios = game, fitness, scenarios
        self.play = game.referee(scenarios, engine)
        self.play_goal = game.referee(goal, engine) if goal else None
        self.weights = [scenario.weight for scenario in scenarios]
        self.total_weight = fsum(self.weights)
        self.played: dict[int, _Played] = {}

    def assess(self, networks: Mapping[int, Policy]) -> list[Performance]:
        # Play is deterministic, so an elite that has played these scenarios need not again.
        self.played = {
            key: self.played.get(key) or self._play(network) for key, network in networks.items()
        }
        return [
            Performance(key, networks[key], self.agent_fitness(played.outcomes), *played)
            for key, played in self.played.items()
        ]

    def agent_fitness(self, outcomes: Sequence[Outcome]) -> float:
        """The paper's AFF: the weighted mean of each scenario's fitness."""
        return fsum(map(mul, map(self.fitness, outcomes), self.weights)) / self.total_weight

    def _play(self, network: Policy) -> _Played:
        outcomes = self.play(network)
        score = fsum(map(mul, [each.score for each in outcomes], self.weights)) / self.total_weight
        passed = solved = all(each.passed for each in outcomes)
        if self.play_goal:
            solved = all(each.passed for each in self.play_goal(network))
        return _Played(score, outcomes, passed, solved)
