"""A curriculum that answers every success with a scenario that defeats it, until none exists."""

from collections.abc import Callable, Sequence
from typing import Any

from harness.experiments.experiment import Experiment
from harness.games.base import Outcome, Scenario
from harness.learners.base import Performance
from harness.learners.evolution.curriculum import Curriculum
from harness.seeds import Stream, derive

VALIDATE_EVERY = 20  # generations, besides those in which a genome passes


class CounterexampleCurriculum(Curriculum):
    def __init__(self, experiment: Experiment, fitness: Callable[[Outcome], float]) -> None:
        super().__init__(experiment, fitness)
        assert experiment.plan.counterexamples
        self.settings, game = experiment.plan.counterexamples, experiment.game
        self.killers: list[Scenario] = []
        self.record: float | None = None  # the best fitness on the present scenarios
        self.idle = 0
        trials = game.standard_trials(Stream.VALIDATION, experiment.plan.validation_draws)
        self.validate = game.referee(trials)

    def scenarios(self) -> Sequence[Scenario]:
        return [*self.experiment.scenarios, *self.killers]

    def review(self, generation: int, ranked: Sequence[Performance]) -> int:
        game, best = self.experiment.game, ranked[0]
        passers = [each for each in ranked if each.passed][: self.settings.per_generation]
        for index, passer in enumerate(passers):
            choice = derive(Stream.TRAINING, self.experiment.plan.seed or 0, generation, index, 0)
            killer = game.counterexample(passer.policy, choice)
            if killer is None:
                self.nominate(passer, (True, 0.0), generation)
                self.ended = "proved immortal: no sequence of pipes kills the champion"
                return 1
            if killer not in self.killers:
                self.killers = [*self.killers, killer][-self.settings.keep :]

        if passers or generation % VALIDATE_EVERY == 1:
            score = game.summarise(self.validate(best.policy))["mean_score"]
            self.nominate(best, (False, score), generation)

        self.idle += 1
        if passers or self.record is None or best.fitness > self.record:
            self.record, self.idle = None if passers else best.fitness, 0
        self.wants_restart = self.idle >= self.settings.restart_after
        if self.wants_restart:
            self.record, self.idle = None, 0
        return 0

    def state(self) -> dict[str, Any]:
        killers = [killer.model_dump(mode="json") for killer in self.killers]
        return {**super().state(), "killers": killers, "record": self.record, "idle": self.idle}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.killers = [self.experiment.game.scenario(each, "killer") for each in state["killers"]]
        self.record, self.idle = state["record"], state["idle"]
