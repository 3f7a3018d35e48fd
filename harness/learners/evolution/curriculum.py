"""Decides what each generation plays, which genome is champion, and when to stop early."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from harness.champion import Champion
from harness.experiments.experiment import Experiment
from harness.games.base import Outcome, Scenario
from harness.learners.base import Performance, origin, validation_scenarios
from harness.learners.evolution.judge import Judge
from harness.networks.network import Network
from harness.seeds import Stream


class Curriculum:
    """The experiment's own scenarios, with the random ones drawn anew each generation."""

    def __init__(self, experiment: Experiment, fitness: Callable[[Outcome], float]) -> None:
        self.experiment, self.fitness = experiment, fitness
        self.champion: Champion | None = None
        self.merit: tuple[bool, float] | None = None
        self.ended: str | None = None
        self.wants_restart = False
        self._judge: Judge | None = None
        self._goal = validation_scenarios(experiment.goal, 1)
        self._validator = None
        if not all(scenario.is_fixed for scenario in experiment.scenarios):
            scenarios = validation_scenarios(experiment.scenarios, experiment.plan.validation_draws)
            self._validator = Judge(experiment.game, experiment.plan.engine, fitness, scenarios)

    def scenarios(self) -> Sequence[Scenario]:
        return self.experiment.scenarios

    def judge(self, generation: int) -> Judge:
        plan, game = self.experiment.plan, self.experiment.game
        drawn = [
            scenario.drawn(Stream.TRAINING, plan.seed or 0, generation, index)
            for index, scenario in enumerate(self.scenarios())
        ]
        if not self._judge or self._judge.scenarios != drawn:
            self._judge = Judge(game, plan.engine, self.fitness, drawn, self._goal)
        return self._judge

    def review(self, generation: int, ranked: Sequence[Performance]) -> int:
        """Takes note of a generation, and returns how many of its genomes solved the task."""
        solver = next((each for each in ranked if each.solved), ranked[0])
        for candidate in {each.key: each for each in (ranked[0], solver)}.values():
            merit, solves = candidate.fitness, candidate.solved
            if self._validator:  # fitness on different courses cannot be compared
                [validated] = self._validator.assess({candidate.key: candidate.policy})
                passed = np.reshape(
                    [each.passed for each in validated.outcomes], (-1, len(candidate.outcomes))
                )
                # Passing any whole draw is what solving a generation's scenarios means.
                solves = solves or (not self._goal and bool(passed.all(axis=1).any()))
                merit = validated.fitness
            self.nominate(candidate, (solves, merit), generation)

        needed = self.experiment.plan.stop_when_passing
        if needed and sum(each.passed for each in ranked[:needed]) == needed:
            self.ended = f"converged: the top {needed} all passed"
        return sum([each.solved for each in ranked])

    def nominate(self, candidate: Performance, merit: tuple[bool, float], generation: int) -> None:
        if self.merit is None or merit > self.merit:
            source = origin(self.experiment, generation, candidate.fitness)
            self.champion = Champion(self.experiment.game, candidate.policy, source)
            self.merit = merit

    def state(self) -> dict[str, Any]:
        assert self.champion
        assert isinstance(self.champion.policy, Network)
        champion = [self.champion.policy.as_data(), self.champion.origin]
        return {"champion": champion, "merit": self.merit, "ended": self.ended}

    def restore(self, state: dict[str, Any]) -> None:
        network, source = state["champion"]
        self.champion = Champion(self.experiment.game, Network.from_data(network), source)
        self.merit, self.ended = tuple(state["merit"]), state["ended"]
