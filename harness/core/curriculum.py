"""What each generation plays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import Field

from harness.core.extras import provable
from harness.core.game import Game, Scenario
from harness.core.results import Ending, Individual, Stop
from harness.core.seeds import Stream, derive
from harness.schema import Settings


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
        if self.passing and sum(each.passed for each in ranked[: self.passing]) == self.passing:
            ending = Ending(Stop.CONVERGENCE, f"converged: the top {self.passing} all passed")
            return Review(ranked, ending)
        return Review(ranked)

    def state(self) -> dict[str, Any]:
        """What it has learnt, as JSON data for a checkpoint."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Goes on from what `state` returned."""


class Counterexamples(Settings):
    """The `counterexamples` block of an experiment file."""

    keep: int = Field(40, ge=1, le=1000)  # the newest so many stay as scenarios
    per_generation: int = Field(3, ge=1, le=1000)
    restart_after: int = Field(60, ge=1)  # generations without progress


class CounterexampleCurriculum(Curriculum):
    """Answers every success with a scenario that defeats it, until none exists."""

    def __init__(
        self, listed: Sequence[Scenario], seed: int, game: Game, settings: Counterexamples
    ) -> None:
        super().__init__(listed, seed)
        self.game = game
        self.settings = settings
        self.killers: list[Scenario] = []
        self.record: float | None = None  # the best fitness on the present scenarios
        self.idle = 0  # generations since the last progress

    def scenarios(self, generation: int) -> list[Scenario]:
        return super().scenarios(generation) + self.killers

    def review(self, generation: int, ranked: Sequence[Individual]) -> Review:
        passers = [each for each in ranked if each.passed][: self.settings.per_generation]
        for index, passer in enumerate(passers):
            choice = derive(Stream.TRAINING, self.seed, generation, index, 0)
            killer = provable(self.game).counterexample(passer.policy, choice)
            if killer is None:
                text = "proved immortal: no sequence of pipes kills the champion"
                ranked = [each._replace(solved=each is passer) for each in ranked]
                return Review(ranked, Ending(Stop.PROOF, text))
            if killer not in self.killers:
                self.killers = [*self.killers, killer][-self.settings.keep :]

        if passers:  # the scenarios have changed, so the old record means nothing
            self._set_record(None)
        elif self.record is None or ranked[0].fitness > self.record:
            self._set_record(ranked[0].fitness)
        else:
            self.idle += 1
        is_stuck = self.idle >= self.settings.restart_after
        if is_stuck:
            self._set_record(None)
        return Review([each._replace(solved=False) for each in ranked], restart=is_stuck)

    def _set_record(self, fitness: float | None) -> None:
        self.record = fitness
        self.idle = 0

    def state(self) -> dict[str, Any]:
        killers = [killer.model_dump(mode="json") for killer in self.killers]
        return {"killers": killers, "record": self.record, "idle": self.idle}

    def restore(self, state: dict[str, Any]) -> None:
        self.killers = [self.game.scenario(each, "killer") for each in state["killers"]]
        self.record = state["record"]
        self.idle = state["idle"]
