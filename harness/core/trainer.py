"""The training loop. It owns the curriculum, the champion and stopping."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from harness.core.game import Scenario
from harness.core.history import Generation, HistoryRow, Scored
from harness.core.optimiser import Optimiser, Step
from harness.core.policy import Policy, Storable
from harness.core.results import Best, Ending, Individual, Merit, Stop
from harness.core.scoring import Scorer
from harness.core.seeds import Stream
from harness.core.selection import Selection

# Gets each generation and the number of them that is planned. Returning True stops the run.
Observer = Callable[[Generation, int], object]


class Review(NamedTuple):
    """What a curriculum makes of a generation."""

    ranked: Sequence[Individual]  # with the last word on who has solved the task
    ending: Ending | None = None
    restart: bool = False  # whether the optimiser should start afresh


class Curriculum:
    """A list of scenarios, with the random ones drawn anew each generation.

    With `passing`, the run ends once so many of the fittest networks all pass.
    """

    def __init__(self, listed: Sequence[Scenario], seed: int, passing: int | None = None) -> None:
        self.listed = listed
        self.seed = seed
        self.passing = passing

    def scenarios(self, generation: int) -> list[Scenario]:
        """What every network of this generation plays."""
        return [
            scenario.drawn(Stream.TRAINING, self.seed, generation, index)
            for index, scenario in enumerate(self.listed)
        ]

    def review(self, generation: int, ranked: Sequence[Individual]) -> Review:
        """Hears how the generation did, the fittest first."""
        if (
            self.passing
            and sum(network.passed for network in ranked[: self.passing]) == self.passing
        ):
            ending = Ending(Stop.CONVERGENCE, f"converged: the top {self.passing} all passed")
            return Review(ranked, ending)
        return Review(ranked)

    def state(self) -> dict[str, Any]:
        """What it has learnt, as JSON data for a checkpoint."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Goes on from what `state` returned."""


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
        self.history: list[HistoryRow] = []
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
            return [network.fitness for network in scored]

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

        record = self._row(ranked, step)
        self.history.append(record)
        scenarios_repeat = self.curriculum.scenarios(number + 1) == scenarios
        self._known = {network.key for network in ranked} if scenarios_repeat else set()
        game = self.scorer.game
        return Generation(
            record, game, scenarios, ranked, self.champion, self.history, step.parents
        )

    def _row(self, ranked: Sequence[Individual], step: Step) -> HistoryRow:
        assert self.champion
        previous = self.history[-1] if self.history else None
        own = step.own_play
        steps = self.scorer.rollouts.steps
        if own:
            frames = own.frames - (previous.frames if previous else 0)
            steps += frames
        else:
            frames = sum([outcome.frames for network in ranked for outcome in network.outcomes])
        scored = Scored(
            number=len(self.history) + 1,
            ranked=ranked,
            new_networks=len({network.key for network in ranked} - self._known),
            frames=frames,
            steps=steps,
            species=step.species,
            own_score=own.mean_score if own else None,
            champion=self.champion,
        )
        return HistoryRow.of(scored, previous)

    def state(self) -> dict[str, Any]:
        """All that is needed to go on, apart from the history, as JSON data."""
        champion = self.champion
        assert champion
        assert isinstance(champion.policy, Storable)
        return {
            "champion": champion._asdict() | {"policy": champion.policy.as_data()},
            "ending": self.ending,
            "known": sorted(self._known),
            "selection": self.selection.state(),
            "curriculum": self.curriculum.state(),
            "optimiser": self.optimiser.state(),
        }

    def restore(
        self,
        history: Sequence[HistoryRow],
        state: dict[str, Any],
        read_policy: Callable[[Any], Policy],
    ) -> None:
        """Goes on from this history, and from what `state` returned at its end."""
        champion = state["champion"]
        policy = read_policy(champion["policy"])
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
