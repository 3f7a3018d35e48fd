"""The training loop. It owns the curriculum, the champion and stopping."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from operator import attrgetter
from statistics import fmean
from typing import Any

import numpy as np

from harness.core.curriculum import Curriculum
from harness.core.network import Network
from harness.core.optimiser import Optimiser, Step
from harness.core.pixels import PixelNetwork
from harness.core.policy import Policy
from harness.core.results import Best, Ending, Generation, Individual, Merit, Record, Stop
from harness.core.scoring import Scorer
from harness.core.selection import Selection

# Gets each generation and the number of them that is planned. Returning True stops the run.
Observer = Callable[[Generation, int], object]


class Trainer:
    """Has an optimiser propose networks, scores them, and keeps the history and the champion.

    Args:
        scorer: Plays networks and gives them their fitness.
        optimiser: Proposes the networks.
        curriculum: Says what each generation plays.
        selection: The rule that chooses the champion.
        scope: Each generation runs inside this, which keeps one user's code apart from another's.
    """

    def __init__(
        self,
        scorer: Scorer,
        optimiser: Optimiser,
        curriculum: Curriculum,
        selection: Selection,
        scope: Callable[[int], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.scorer = scorer
        self.optimiser = optimiser
        self.curriculum = curriculum
        self.selection = selection
        self.scope = scope
        self.history: list[Record] = []
        self.champion: Best | None = None
        self.ending: Ending | None = None  # only a final one, after which it cannot go on
        self._known: set[int] = set()  # the keys that have already played the coming scenarios
        self._is_just_restored = False

    @property
    def played(self) -> int:
        """How many networks have played so far."""
        return self.history[-1].played if self.history else 0

    def run(
        self,
        generations: int,
        observers: Sequence[Observer] = (),
        networks: int | None = None,
        is_settled: Callable[[Best], bool] | None = None,
    ) -> Ending:
        """Trains up to a budget of generations and of networks played, and says why it stopped.

        With `is_settled`, it also stops as soon as that is true of the champion.
        """
        while len(self.history) < generations and not self.ending:
            if is_settled and self.champion and is_settled(self.champion):
                return Ending(Stop.SETTLED, "solved, and no later network could be fitter")
            if networks and self._would_pass(networks):
                spent = f"played {self.played:,} networks"
                text = f"{spent}, and another generation would pass {networks:,}"
                return Ending(Stop.NETWORKS, text)
            number = len(self.history) + 1
            with self.scope(number):
                generation = self._advance(number)
            planned = self._planned(generations, networks)
            answers = [observer(generation, planned) for observer in observers]
            is_told_to_stop = any(answer is True or answer is np.True_ for answer in answers)
            if is_told_to_stop and not self.ending:
                return Ending(Stop.OBSERVER, "stopped by on_generation")
        return self.ending or Ending(Stop.GENERATIONS, f"ran all {generations} generations")

    def _would_pass(self, networks: int) -> bool:
        """Whether the next generation would pass that budget. The first is always played."""
        upcoming = set(self.optimiser.upcoming) - self._known
        return bool(self.history) and self.played + len(upcoming) > networks

    def _planned(self, generations: int, networks: int | None) -> int:
        """How many generations the budgets will allow, if networks are played at today's rate."""
        done = len(self.history)
        affordable = networks * done // self.played if networks else generations
        return max(done, min(generations, affordable))

    def _advance(self, number: int) -> Generation:
        """Trains one generation."""
        scenarios = self.curriculum.scenarios(number)
        scored: list[Individual] = []
        rollouts = self.scorer.rollouts
        rollouts.steps = 0

        def evaluate(policies: Mapping[int, Policy]) -> list[float]:
            if self._is_just_restored:  # an unbroken run has these results, so they do not count
                elites = {key: policies[key] for key in policies if key in self._known}
                self.scorer.play(scenarios, elites)
                self._is_just_restored = False
                rollouts.steps = 0
            scored.extend(self.scorer.score(scenarios, policies))
            return [each.fitness for each in scored]

        step = self.optimiser.step(evaluate)
        scored.sort(key=attrgetter("fitness"), reverse=True)
        review = self.curriculum.review(number, scored)
        candidates = self.selection.candidates(number, review.ranked, self.champion)
        for network, merit, score in candidates:
            if not self.champion or merit > self.champion.merit:
                self.champion = Best(network.policy, number, network.fitness, merit, score)
        assert self.champion
        ranked = self.selection.with_solvers(review.ranked)
        convergence = review.ending if self.selection.lets_it_converge(self.champion) else None
        self.ending = convergence or step.ending
        if review.restart:
            self.optimiser.restart()

        record = self._record(ranked, step)
        self.history.append(record)
        scenarios_repeat = self.curriculum.scenarios(number + 1) == scenarios
        self._known = {each.key for each in ranked} if scenarios_repeat else set()
        game = self.scorer.game
        return Generation(
            record, game, scenarios, ranked, self.champion, self.history, step.parents
        )

    def _record(self, ranked: Sequence[Individual], step: Step) -> Record:
        scores = [each.score for each in ranked]
        new_keys = {each.key for each in ranked} - self._known
        evaluations = len(ranked)
        frames = sum([outcome.frames for each in ranked for outcome in each.outcomes])
        if self.history:
            evaluations += self.history[-1].evaluations
            frames += self.history[-1].frames
        assert self.champion
        record = Record(
            generation=len(self.history) + 1,
            best_fitness=ranked[0].fitness,
            mean_fitness=fmean([each.fitness for each in ranked]),
            best_score=max(scores),
            mean_score=fmean(scores),
            solvers=sum([each.solved for each in ranked]),
            population=len(ranked),
            species=len(step.species),
            evaluations=evaluations,
            frames=frames,
            species_sizes=" ".join(f"{key}:{size}" for key, size in sorted(step.species.items())),
            played=self.played + len(new_keys),
            steps=self._steps(step),
            validation_score=self.champion.validation_score,
        )
        own = step.own_play
        if not own:
            return record
        return record._replace(
            mean_fitness=own.mean_score, mean_score=own.mean_score, frames=own.frames
        )

    def _steps(self, step: Step) -> int | None:
        """All that have been played so far. None if those of the earlier ones are unknown."""
        steps_before = 0
        frames_before = 0
        if self.history:
            last = self.history[-1]
            if last.steps is None:
                return None
            steps_before = last.steps
            frames_before = last.frames
        learning = step.own_play.frames - frames_before if step.own_play else 0
        return steps_before + self.scorer.rollouts.steps + learning

    def state(self) -> dict[str, Any]:
        """All that is needed to go on, apart from the history, as JSON data."""
        champion = self.champion
        assert champion
        assert isinstance(champion.policy, Network | PixelNetwork)
        return {
            "champion": champion._asdict() | {"policy": champion.policy.as_data()},
            "ending": self.ending,
            "known": sorted(self._known),
            "selection": self.selection.state(),
            "curriculum": self.curriculum.state(),
            "optimiser": self.optimiser.state(),
        }

    def restore(self, history: Sequence[Record], state: dict[str, Any]) -> None:
        """Goes on from this history, and from what `state` returned at its end."""
        champion = state["champion"]
        data = champion["policy"]
        policy = PixelNetwork(**data) if isinstance(data, dict) else Network.from_data(data)
        self.champion = Best(**champion | {"policy": policy, "merit": Merit(*champion["merit"])})
        self.history = list(history)
        if state["ending"]:
            stop, text = state["ending"]
            self.ending = Ending(Stop(stop), text)
        self._known = set(state["known"])
        self._is_just_restored = True
        self.selection.restore(state["selection"])
        self.curriculum.restore(state["curriculum"])
        self.optimiser.restore(state["optimiser"])
