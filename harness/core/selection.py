"""Rules for the champion. Each gives candidates a merit, and the first with the highest wins."""

from collections.abc import Iterator, Sequence

import numpy as np

from harness.core.game import Scenario
from harness.core.holdout import Holdout
from harness.core.results import Individual
from harness.core.task import Task

Candidates = Iterator[tuple[Individual, tuple[float, ...]]]


def _first_solver(ranked: Sequence[Individual]) -> list[Individual]:
    return [each for each in ranked if each.solved][:1]


class Fittest:
    """The paper's rule, but for putting a solver before any network that is not one."""

    description = "the first with the highest fitness, solvers first"

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        for each in [ranked[0]] if ranked[0].solved else [ranked[0], *_first_solver(ranked)]:
            yield each, (each.solved, each.fitness)


class LatestFittest(Fittest):
    """For DQN, whose fitness is a validation score. Of equals, the more experienced wins."""

    description = "the last with the best score on validation courses"

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        yield ranked[0], (ranked[0].solved, ranked[0].fitness, generation)


class FittestOnDraws(Fittest):
    """For random scenarios, where the fitness of two generations cannot be compared."""

    description = "the best on validation courses of each generation's fittest, solvers first"

    def __init__(self, task: Task, draws: Sequence[Scenario]) -> None:
        self.task = Task(task.game, task.fitness, engine=task.engine)
        self.draws, self.has_goal = draws, bool(task.goal)

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        for each, _ in super().candidates(generation, ranked):
            [again] = self.task.score(self.draws, {each.key: each.policy})
            passed = np.reshape([one.passed for one in again.outcomes], (-1, len(each.outcomes)))
            # Passing any whole draw is what solving a generation's scenarios means.
            solves = each.solved or (not self.has_goal and bool(passed.all(axis=1).any()))
            yield each, (solves, again.fitness)


class ProvedOrBest(Fittest):
    description = "the one proved, or else the best score on validation courses"
    EVERY = 20  # generations, besides those in which a network passes

    def __init__(self, holdout: Holdout) -> None:
        self.holdout = holdout

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        if proved := _first_solver(ranked):
            yield proved[0], (True, 0.0)
        elif generation % self.EVERY == 1 or any(each.passed for each in ranked):
            yield ranked[0], (False, self.holdout.summary(ranked[0].policy)["mean_score"])


class BestOnValidation(Fittest):
    """Among networks that training cannot tell apart, the one that does best in a long game."""

    description = "the best score on validation courses among the fittest, solvers first"
    AT_LEAST, AT_MOST = 3, 50  # of a generation; between them, all that tie for first place

    def __init__(self, holdout: Holdout) -> None:
        self.game, self.play = holdout.game, holdout.game.engine(holdout.scenarios())
        self.scores: dict[int, float] = {}

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        tied = sum(each.fitness == ranked[0].fitness for each in ranked[: self.AT_MOST])
        fittest = [*ranked[: max(tied, self.AT_LEAST)], *_first_solver(ranked)]
        self.scores = {key: self.scores[key] for key, *_ in ranked if key in self.scores}
        for each in fittest:
            if each.key not in self.scores:
                self.scores[each.key] = self.game.summarise(self.play(each.policy))["mean_score"]
            yield each, (each.solved, self.scores[each.key])
