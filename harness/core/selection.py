"""Rules for choosing the champion, and a test for when that choice is final."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from harness.core.extras import HasBestFailures
from harness.core.game import Scenario
from harness.core.results import Best, Individual, Merit
from harness.core.rollouts import Rollouts
from harness.core.scoring import Scorer
from harness.core.validation import ScoredByMeans, mean_score

LEAST_TIED = 3
MOST_TIED = 50


class Candidate(NamedTuple):
    """A network that might become champion."""

    network: Individual
    merit: Merit
    validation_score: float | None = None


Candidates = Iterator[Candidate]


class Selection(ABC):
    """A rule for the champion. Over the whole run, the first with the highest merit wins."""

    description: str  # for the run's summary; {} is the game's word for its scenarios

    @abstractmethod
    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        """Those of a generation that might replace the champion."""

    def with_solvers(self, ranked: Sequence[Individual]) -> Sequence[Individual]:
        """The same networks, once it has been through them, with those that solve marked."""
        return ranked

    def lets_it_converge(self, champion: Best) -> bool:
        """Whether the curriculum may end the run."""
        return True

    def state(self) -> dict[str, Any]:
        """What it has learnt, as JSON data for a checkpoint."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:  # noqa: B027 (optional)
        """Goes on from what `state` returned."""


class Fittest(Selection):
    """The paper's rule, but for putting a solver before any network that is not one."""

    description = "the earliest with the highest fitness"

    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        for each in fittest_and_solver(ranked):
            yield Candidate(each, Merit(each.solved, each.fitness))


class LatestFittest(Selection):
    """For an optimiser that learns by playing, whose fitness is a validation score.

    Of two that are equal, the more experienced wins.
    """

    description = "the last with the best score on validation {}"

    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        fittest = ranked[0]
        merit = Merit(fittest.solved, fittest.fitness, tie_break=generation)
        yield Candidate(fittest, merit, fittest.score)


class FittestOnDraws(Selection):
    """For random scenarios, where the fitness of two generations cannot be compared."""

    description = "the best on validation {} of each generation's fittest"

    def __init__(self, training: Scorer, draws: Sequence[Scenario]) -> None:
        self.rollouts = training.rollouts
        self.fitness = training.fitness
        self.draws = draws
        # Without another goal, solving means passing any whole draw of the scenarios.
        self.has_goal = bool(training.goal) or isinstance(training.game, ScoredByMeans)

    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        for each in fittest_and_solver(ranked):
            scorer = Scorer(self.rollouts, self.fitness)  # a new one, so a resume counts alike
            [validated] = scorer.score(self.draws, {each.key: each.policy})
            passed = [outcome.passed for outcome in validated.outcomes]
            by_draw = np.reshape(passed, (-1, len(each.outcomes)))
            passes_a_draw = bool(by_draw.all(axis=1).any())
            solves = each.solved or (passes_a_draw and not self.has_goal)
            yield Candidate(each, Merit(solves, validated.fitness), validated.score)


class ProvedOrBest(Selection):
    """For training against counterexamples, where solving means being proved immortal."""

    description = "the one proved, or else the best score on validation {}"
    EVERY = 20  # generations between validations, besides those in which a network passes

    def __init__(self, rollouts: Rollouts, scenarios: Sequence[Scenario]) -> None:
        self.validate = partial(mean_score, rollouts, scenarios, target=None)

    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        proved = _first_solver(ranked)
        if proved:
            yield Candidate(proved, Merit(True, 0.0), self.validate(proved.policy))
        elif generation % self.EVERY == 1 or any(each.passed for each in ranked):
            score = self.validate(ranked[0].policy)
            assert score is not None
            yield Candidate(ranked[0], Merit(False, score), score)


class BestOnValidation(Selection):
    """The network with the best mean score on these scenarios, of those that `nominate` gives.

    None plays them twice. Where the game is scored by means, none plays on once it cannot win.
    """

    def __init__(
        self,
        rollouts: Rollouts,
        scenarios: Sequence[Scenario],
        nominate: Callable[[Sequence[Individual]], Sequence[Individual]],
        description: str,
    ) -> None:
        self.description = description
        self.validate = partial(mean_score, rollouts, scenarios)
        self.nominate = nominate
        self.gives_up = isinstance(rollouts.game, ScoredByMeans)
        self.scores: dict[int, float | None] = {}  # by key; None for one that was given up

    def candidates(
        self, generation: int, ranked: Sequence[Individual], champion: Best | None
    ) -> Candidates:
        alive = {each.key for each in ranked}
        self.scores = {key: score for key, score in self.scores.items() if key in alive}
        for each in self.nominate(ranked):
            target = None
            if self.gives_up and champion and champion.merit.solves >= each.solved:
                target = champion.merit.value
            if each.key not in self.scores or (self.scores[each.key] is None and target is None):
                self.scores[each.key] = self.validate(each.policy, target)
            score = self.scores[each.key]
            if score is not None:
                yield Candidate(each, Merit(each.solved, score), score)

    def state(self) -> dict[str, Any]:
        return {"scores": list(self.scores.items())}

    def restore(self, state: dict[str, Any]) -> None:
        self.scores = dict(state.get("scores", ()))


def tied_for_first(ranked: Sequence[Individual]) -> list[Individual]:
    """Those that training cannot tell apart, from 3 to 50 of them, and the fittest solver."""
    tied = sum(each.fitness == ranked[0].fitness for each in ranked[:MOST_TIED])
    solver = _first_solver(ranked)
    return [*ranked[: max(tied, LEAST_TIED)], *([solver] if solver else [])]


def _first_solver(ranked: Sequence[Individual]) -> Individual | None:
    return next((each for each in ranked if each.solved), None)


def fittest_and_solver(ranked: Sequence[Individual]) -> list[Individual]:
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
