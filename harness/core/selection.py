"""Rules for choosing the champion, and a test for when that choice is final."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from harness.core.extras import HasBestFailures
from harness.core.game import Scenario
from harness.core.holdout import Holdout
from harness.core.results import Best, Individual, Merit
from harness.core.scoring import Scorer

Candidates = Iterator[tuple[Individual, Merit]]


class Selection(ABC):
    """A rule for the champion. Over the whole run, the first with the highest merit wins."""

    description: ClassVar[str]  # for the run's summary; {} is the game's word for its scenarios

    @abstractmethod
    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        """Those of a generation that might become champion, each with its merit."""


class Fittest(Selection):
    """The paper's rule, but for putting a solver before any network that is not one."""

    description = "the earliest with the highest fitness"

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        for each in _fittest_and_solver(ranked):
            yield each, Merit(each.solved, each.fitness)


class LatestFittest(Selection):
    """For an optimiser that learns by playing, whose fitness is a validation score.

    Of two that are equal, the more experienced wins.
    """

    description = "the last with the best score on validation {}"

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        fittest = ranked[0]
        yield fittest, Merit(fittest.solved, fittest.fitness, tie_break=generation)


class FittestOnDraws(Selection):
    """For random scenarios, where the fitness of two generations cannot be compared."""

    description = "the best on validation {} of each generation's fittest"

    def __init__(self, training: Scorer, draws: Sequence[Scenario]) -> None:
        self.scorer = Scorer(training.game, training.fitness, engine=training.engine)
        self.draws = draws
        self.has_goal = bool(training.goal)

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        for each in _fittest_and_solver(ranked):
            [validated] = self.scorer.score(self.draws, {each.key: each.policy})
            passed = [outcome.passed for outcome in validated.outcomes]
            by_draw = np.reshape(passed, (-1, len(each.outcomes)))
            # Without a goal, solving means passing any whole draw of the scenarios.
            passes_a_draw = bool(by_draw.all(axis=1).any())
            solves = each.solved or (passes_a_draw and not self.has_goal)
            yield each, Merit(solves, validated.fitness)


class ProvedOrBest(Selection):
    """For training against counterexamples, where solving means being proved immortal."""

    description = "the one proved, or else the best score on validation {}"
    EVERY = 20  # generations between validations, besides those in which a network passes

    def __init__(self, holdout: Holdout) -> None:
        self.holdout = holdout

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        proved = _first_solver(ranked)
        if proved:
            yield proved, Merit(True, 0.0)
        elif generation % self.EVERY == 1 or any(each.passed for each in ranked):
            fittest = ranked[0]
            yield fittest, Merit(False, self.holdout.summary(fittest.policy)["mean_score"])


class BestOnValidation(Selection):
    """Among networks that training cannot tell apart, the one that does best in a long game."""

    description = "the best score on validation {} among the fittest"
    # How many of a generation are tried. Between these two, it is all that tie for first place.
    AT_LEAST = 3
    AT_MOST = 50

    def __init__(self, holdout: Holdout) -> None:
        self.game = holdout.game
        self.play = holdout.game.engine(holdout.scenarios())
        self.scores: dict[int, float] = {}  # by key, so that an elite plays only once

    def candidates(self, generation: int, ranked: Sequence[Individual]) -> Candidates:
        tied = sum(each.fitness == ranked[0].fitness for each in ranked[: self.AT_MOST])
        tried = list(ranked[: max(tied, self.AT_LEAST)])
        solver = _first_solver(ranked)
        if solver:
            tried.append(solver)
        alive = {each.key for each in ranked}
        self.scores = {key: score for key, score in self.scores.items() if key in alive}
        for each in tried:
            if each.key not in self.scores:
                self.scores[each.key] = self.game.summarise(self.play(each.policy))["mean_score"]
            yield each, Merit(each.solved, self.scores[each.key])


def _first_solver(ranked: Sequence[Individual]) -> Individual | None:
    return next((each for each in ranked if each.solved), None)


def _fittest_and_solver(ranked: Sequence[Individual]) -> list[Individual]:
    """The fittest network, and the fittest solver if that is another."""
    fittest = ranked[0]
    solver = _first_solver(ranked)
    return [fittest, solver] if solver and solver is not fittest else [fittest]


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
        outcomes = game.engine(self.scenarios)(champion.policy)
        for scenario, outcome in zip(self.scenarios, outcomes, strict=True):
            if not outcome.passed:
                return False
            if max(map(fitness, game.best_failures(scenario, outcome))) > fitness(outcome):
                return False
        return True
