"""The training loop. It owns the curriculum, the champion and stopping."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple, Protocol

import numpy as np

from harness.core.curriculum import Curriculum
from harness.core.network import Network
from harness.core.pixels import PixelNetwork
from harness.core.policy import Policy
from harness.core.results import Best, Generation, Individual, Record
from harness.core.selection import Fittest
from harness.core.task import Task

Score = Callable[[Mapping[int, Policy]], Sequence[float]]  # from networks by key to their fitness
Observer = Callable[[Generation, int], object]  # also gets the generations planned; True stops


class Stop(StrEnum):
    """Why training stopped. It can go on later, unless that was `FOR_GOOD`."""

    GENERATIONS = "generations"  # this and the next are its budgets
    NETWORKS = "networks"
    SETTLED = "settled"
    OBSERVER = "observer"
    FOR_GOOD = "for good"  # extinction, a threshold, convergence or a proof


class Ending(NamedTuple):
    stop: Stop
    text: str  # for people


class Step(NamedTuple):
    """What an optimiser adds to the record of a generation."""

    species: Mapping[int, int] = {}  # the size of each
    ended: str | None = None  # why it cannot go on
    own_play: tuple[float, int] | None = None  # mean score and total frames, if it plays by itself


class Optimiser(Protocol):
    @property
    def upcoming(self) -> Iterable[int]:
        """The keys of the networks that it will propose next."""

    def step(self, score: Score) -> Step:
        """Calls `score` once, and learns from it. A key always means the same network."""

    def restart(self) -> None: ...
    def state(self) -> dict[str, Any]: ...
    def restore(self, state: dict[str, Any]) -> None: ...


class Trainer:
    def __init__(
        self,
        task: Task,
        optimiser: Optimiser,
        curriculum: Curriculum,
        selection: Fittest,
        scope: Callable[[int], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """Each generation runs inside `scope`, which keeps a user's code apart from others'."""
        self.task, self.optimiser, self.curriculum = task, optimiser, curriculum
        self.selection, self.scope = selection, scope
        self.history: list[Record] = []
        self.champion: Best | None = None
        self.ended: str | None = None  # for good, unlike a budget or a stop
        self._known: set[int] = set()  # keys that have played the coming scenarios

    @property
    def played(self) -> int:
        return (self.history[-1].played or 0) if self.history else 0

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
        while len(self.history) < generations and not self.ended:
            if is_settled and self.champion and is_settled(self.champion):
                return Ending(Stop.SETTLED, "solved, and no later network could be fitter")
            played = self.played
            upcoming = len({*self.optimiser.upcoming} - self._known)
            if networks and played and played + upcoming > networks:
                text = f"played {played:,} networks, and another generation would pass {networks:,}"
                return Ending(Stop.NETWORKS, text)
            number = len(self.history) + 1
            with self.scope(number):
                generation = self._advance(number)
            affordable = networks * number // (self.played or 1) if networks else generations
            planned = max(number, min(generations, affordable))
            answers = [observer(generation, planned) for observer in observers]
            if any(answer is True or answer is np.True_ for answer in answers) and not self.ended:
                return Ending(Stop.OBSERVER, "stopped by on_generation")
        if self.ended:
            return Ending(Stop.FOR_GOOD, self.ended)
        return Ending(Stop.GENERATIONS, f"ran all {generations} generations")

    def _advance(self, number: int) -> Generation:
        scenarios = self.curriculum.scenarios(number)
        scored: list[Individual] = []

        def score(policies: Mapping[int, Policy]) -> list[float]:
            scored.extend(self.task.score(scenarios, policies))
            return [each.fitness for each in scored]

        step = self.optimiser.step(score)
        scored.sort(key=attrgetter("fitness"), reverse=True)
        ranked, ended, restart = self.curriculum.review(number, scored)
        for candidate, merit in self.selection.candidates(number, ranked):
            if not self.champion or merit > self.champion.merit:
                self.champion = Best(candidate.policy, number, candidate.fitness, merit)
        self.ended = ended or step.ended
        if restart:
            self.optimiser.restart()

        self.history.append(record := self._record(ranked, step))
        repeats = self.curriculum.scenarios(number + 1) == scenarios
        self._known = {each.key for each in ranked} if repeats else set()
        assert self.champion
        return Generation(record, self.task.game, scenarios, ranked, self.champion, self.history)

    def _record(self, ranked: Sequence[Individual], step: Step) -> Record:
        last = self.history[-1] if self.history else Record(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, "", 0)
        scores, new = [each.score for each in ranked], {each.key for each in ranked} - self._known
        record = Record(
            generation=last.generation + 1,
            best_fitness=ranked[0].fitness,
            mean_fitness=fmean([each.fitness for each in ranked]),
            best_score=max(scores),
            mean_score=fmean(scores),
            solvers=sum([each.solved for each in ranked]),
            population=len(ranked),
            species=len(step.species),
            evaluations=last.evaluations + len(ranked),
            frames=last.frames + sum([one.frames for each in ranked for one in each.outcomes]),
            species_sizes=" ".join(f"{key}:{size}" for key, size in sorted(step.species.items())),
            played=None if last.played is None else last.played + len(new),
        )
        if not step.own_play:
            return record
        mean, frames = step.own_play
        return record._replace(mean_fitness=mean, mean_score=mean, frames=frames)

    def state(self) -> dict[str, Any]:
        """With the history, all that is needed to go on, as JSON data."""
        assert self.champion
        assert isinstance(self.champion.policy, Network | PixelNetwork)
        return {
            "champion": [self.champion.policy.as_data(), *self.champion[1:]],
            "ended": self.ended,
            "known": sorted(self._known),
            "curriculum": self.curriculum.state(),
            "optimiser": self.optimiser.state(),
        }

    def restore(self, history: Sequence[Record], state: dict[str, Any]) -> None:
        data, generation, fitness, merit = state["champion"]
        policy = PixelNetwork(**data) if isinstance(data, dict) else Network.from_data(data)
        self.history, self.champion = list(history), Best(policy, generation, fitness, tuple(merit))
        self.ended, self._known = state["ended"], set(state["known"])
        self.curriculum.restore(state["curriculum"])
        self.optimiser.restore(state["optimiser"])
