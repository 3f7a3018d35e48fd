"""Ends a study's run early, where nothing that it compares could change."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from harness.config.experiment import Experiment
from harness.config.functions import Function
from harness.core.game import Outcome, Scenario
from harness.core.results import Best
from harness.core.rollouts import outcomes_of
from harness.core.scoring import Scorer
from harness.core.selection import Fittest
from harness.core.trainer import Trainer


@runtime_checkable
class HasBestFailures(Protocol):
    """A game whose shipped fitness functions each give one value to all that pass a scenario.

    A study can then end a run that has solved, unless one of these failures is fitter.
    """

    def best_failures(self, scenario: Any, passed: Any) -> Sequence[Outcome]:
        """Outcomes such that no real failure is fitter than them all, by any shipped function.

        `passed` is the outcome of passing the scenario.
        """


class Settled:
    """Whether a champion can never be replaced or outdone.

    This holds only for fixed scenarios, a shipped fitness function, a mean or minimum over the
    scenarios, and the rule that the first of the fittest is champion. The caller checks those.
    """

    def __init__(self, scorer: Scorer, scenarios: Sequence[Scenario]) -> None:
        self.scorer = scorer
        self.scenarios = scenarios
        self.outdoable: Best | None = None  # the last champion for which the answer was no

    def __call__(self, champion: Best) -> bool:
        if not champion.merit.solves or champion is self.outdoable:
            return False
        if self._is_unbeatable(champion):
            return True
        self.outdoable = champion
        return False

    def _is_unbeatable(self, champion: Best) -> bool:
        """All that pass a scenario are equally fit, so only a failure could be fitter."""
        game = self.scorer.game
        fitness = self.scorer.fitness
        if not isinstance(game, HasBestFailures):
            return False
        outcomes = outcomes_of(game, self.scenarios, champion.policy)
        for scenario, outcome in zip(self.scenarios, outcomes, strict=True):
            if not outcome.passed:
                return False
            if max(map(fitness, game.best_failures(scenario, outcome))) > fitness(outcome):
                return False
        return True


def build_settled(experiment: Experiment, trainer: Trainer) -> Settled | None:
    """The test for ending a run early, where that can be shown to change nothing."""
    has_known_fitness = experiment.fitness is not None and not experiment.fitness.code
    has_own_combine = isinstance(experiment.combine, Function)
    # Every other rule for the champion goes with random scenarios, validation or proofs.
    keeps_first_fittest = isinstance(trainer.selection, Fittest)
    has_own_end = experiment.plan.stop_when_passing is not None
    if has_known_fitness and keeps_first_fittest and not has_own_combine and not has_own_end:
        return Settled(trainer.scorer, experiment.scenarios)
    return None
