"""Tells when more training could change neither the champion nor the best fitness."""

from collections.abc import Sequence

from harness.core.extras import HasBestFailures
from harness.core.game import Scenario
from harness.core.results import Best
from harness.core.task import Task


class Settled:
    """Whether a champion can never be replaced or outdone.

    This holds only for fixed scenarios, a shipped fitness function, a mean or minimum over the
    scenarios, and the rule that the first of the fittest is champion. The caller checks those.
    """

    def __init__(self, task: Task, scenarios: Sequence[Scenario]) -> None:
        self.task = task
        self.scenarios = scenarios
        self.outdoable: Best | None = None  # the last champion for which the answer was no

    def __call__(self, champion: Best) -> bool:
        has_solved = champion.merit[0]
        if not has_solved or champion is self.outdoable:
            return False
        if self._is_unbeatable(champion):
            return True
        self.outdoable = champion
        return False

    def _is_unbeatable(self, champion: Best) -> bool:
        """All that pass a scenario are equally fit, so only a failure could be fitter."""
        game = self.task.game
        fitness = self.task.fitness
        if not isinstance(game, HasBestFailures):
            return False
        outcomes = game.engine(self.scenarios)(champion.policy)
        for scenario, outcome in zip(self.scenarios, outcomes, strict=True):
            if not outcome.passed:
                return False
            if max(map(fitness, game.best_failures(scenario, outcome))) > fitness(outcome):
                return False
        return True
