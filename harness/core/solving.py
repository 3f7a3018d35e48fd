"""Solving by a mean: a champion must reach the mark on episodes that are kept for that alone."""

import math
from collections.abc import Sequence
from typing import Any

from harness.core.results import Best, Individual
from harness.core.rollouts import Rollouts
from harness.core.selection import Candidates, Selection
from harness.core.validation import MeanGoal, mean_score


class SolvingByMean(Selection):
    """Chooses the champion as `rule` does, but has the last word on who has solved.

    Any network that would become champion is tried. Until one has solved, so is each generation's
    fittest that has not been tried before.
    """

    def __init__(self, rule: Selection, rollouts: Rollouts, goal: MeanGoal) -> None:
        self.description = rule.description
        self.rule = rule
        self.rollouts = rollouts
        self.goal = goal
        self.verdicts: dict[int, bool] = {}  # by key, for those that are still alive

    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        alive = {network.key for network in ranked}
        self.verdicts = {key: solves for key, solves in self.verdicts.items() if key in alive}
        untried = [network for network in ranked if network.key not in self.verdicts]
        if untried and not (champion and champion.merit.solves):
            self._solves(untried[0])
        best = champion.merit if champion else None
        for candidate in self.rule.candidates(generation, self.with_solvers(ranked), champion):
            merit = candidate.merit
            if not best or merit.value > best.value:
                merit = merit._replace(solves=self._solves(candidate.network))
            best = max(best or merit, merit)
            yield candidate._replace(merit=merit)

    def with_solvers(self, ranked: Sequence[Individual]) -> Sequence[Individual]:
        return [
            network._replace(solved=self.verdicts.get(network.key, False)) for network in ranked
        ]

    def lets_it_converge(self, champion: Best) -> bool:
        return champion.merit.solves

    def state(self) -> dict[str, Any]:
        return {**self.rule.state(), "verdicts": list(self.verdicts.items())}

    def restore(self, state: dict[str, Any]) -> None:
        self.rule.restore(state)
        self.verdicts = dict(state.get("verdicts", ()))

    def _solves(self, network: Individual) -> bool:
        if network.key not in self.verdicts:
            episodes, mark = self.goal
            just_under = math.nextafter(mark, -math.inf)
            trained = [outcome.score for outcome in network.outcomes]
            mean = mean_score(self.rollouts, episodes, network.policy, just_under, seen=trained)
            self.verdicts[network.key] = mean is not None and mean >= mark
        return self.verdicts[network.key]
