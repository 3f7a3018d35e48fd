"""Rules for choosing the champion."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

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
        """The networks of this generation that might replace the champion."""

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
        for network in fittest_and_solver(ranked):
            yield Candidate(network, Merit(network.solved, network.fitness))


class LatestFittest(Selection):
    """The champion's rule for an optimiser that learns by playing: the best validation score.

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
    """The champion's rule for random scenarios, whose fitness differs from draw to draw."""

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
        for network in fittest_and_solver(ranked):
            scorer = Scorer(self.rollouts, self.fitness)  # a new one, so a resume counts alike
            [validated] = scorer.score(self.draws, {network.key: network.policy})
            passed = [outcome.passed for outcome in validated.outcomes]
            by_draw = np.reshape(passed, (-1, len(network.outcomes)))
            passes_a_draw = bool(by_draw.all(axis=1).any())
            solves = network.solved or (passes_a_draw and not self.has_goal)
            yield Candidate(network, Merit(solves, validated.fitness), validated.score)


class ProvedOrBest(Selection):
    """The champion's rule under counterexamples, where solving means being proved immortal."""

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
        elif generation % self.EVERY == 1 or any(network.passed for network in ranked):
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
        alive = {network.key for network in ranked}
        self.scores = {key: score for key, score in self.scores.items() if key in alive}
        for network in self.nominate(ranked):
            target = None
            if self.gives_up and champion and champion.merit.solves >= network.solved:
                target = champion.merit.value
            if network.key not in self.scores or (
                self.scores[network.key] is None and target is None
            ):
                self.scores[network.key] = self.validate(network.policy, target)
            score = self.scores[network.key]
            if score is not None:
                yield Candidate(network, Merit(network.solved, score), score)

    def state(self) -> dict[str, Any]:
        return {"scores": list(self.scores.items())}

    def restore(self, state: dict[str, Any]) -> None:
        self.scores = dict(state.get("scores", ()))


def tied_for_first(ranked: Sequence[Individual]) -> list[Individual]:
    """The networks that training cannot tell apart, from 3 to 50, and the fittest solver."""
    tied = sum(network.fitness == ranked[0].fitness for network in ranked[:MOST_TIED])
    solver = _first_solver(ranked)
    return [*ranked[: max(tied, LEAST_TIED)], *([solver] if solver else [])]


def _first_solver(ranked: Sequence[Individual]) -> Individual | None:
    return next((network for network in ranked if network.solved), None)


def fittest_and_solver(ranked: Sequence[Individual]) -> list[Individual]:
    """The fittest network, and the fittest solver if that is another."""
    fittest = ranked[0]
    solver = _first_solver(ranked)
    return [fittest, solver] if solver and solver is not fittest else [fittest]
