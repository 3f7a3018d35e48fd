"""What each generation plays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import Field

from harness.core.extras import provable
from harness.core.game import Game, Scenario
from harness.core.results import Individual
from harness.core.seeds import Stream, derive
from harness.schema import Settings


class Review(NamedTuple):
    ranked: Sequence[Individual]  # with the last word on who has solved the task
    ended: str | None = None
    restart: bool = False


class Curriculum:
    """A list of scenarios, with the random ones drawn anew each generation."""

    def __init__(self, listed: Sequence[Scenario], seed: int, passing: int | None = None) -> None:
        self.listed, self.seed, self.passing = listed, seed, passing

    def scenarios(self, generation: int) -> list[Scenario]:
        return [
            scenario.drawn(Stream.TRAINING, self.seed, generation, index)
            for index, scenario in enumerate(self.listed)
        ]

    def review(self, generation: int, ranked: Sequence[Individual]) -> Review:
        if self.passing and sum(each.passed for each in ranked[: self.passing]) == self.passing:
            return Review(ranked, f"converged: the top {self.passing} all passed")
        return Review(ranked)

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        pass


class Counterexamples(Settings):
    keep: int = Field(40, ge=1, le=1000)  # the newest so many stay as scenarios
    per_generation: int = Field(3, ge=1, le=1000)
    restart_after: int = Field(60, ge=1)  # generations without progress


class CounterexampleCurriculum(Curriculum):
    """Answers every success with a scenario that defeats it, until none exists."""

    def __init__(
        self, listed: Sequence[Scenario], seed: int, game: Game, settings: Counterexamples
    ) -> None:
        super().__init__(listed, seed)
        self.game, self.settings = game, settings
        self.killers: list[Scenario] = []
        self.record: float | None = None  # the best fitness on the present scenarios
        self.idle = 0

    def scenarios(self, generation: int) -> list[Scenario]:
        return super().scenarios(generation) + self.killers

    def review(self, generation: int, ranked: Sequence[Individual]) -> Review:
        passers = [each for each in ranked if each.passed][: self.settings.per_generation]
        for index, passer in enumerate(passers):
            choice = derive(Stream.TRAINING, self.seed, generation, index, 0)
            killer = provable(self.game).counterexample(passer.policy, choice)
            if killer is None:
                ranked = [each._replace(solved=each is passer) for each in ranked]
                return Review(ranked, "proved immortal: no sequence of pipes kills the champion")
            if killer not in self.killers:
                self.killers = [*self.killers, killer][-self.settings.keep :]

        self.idle += 1
        if passers or self.record is None or ranked[0].fitness > self.record:
            self.record, self.idle = None if passers else ranked[0].fitness, 0
        if restart := self.idle >= self.settings.restart_after:
            self.record, self.idle = None, 0
        return Review([each._replace(solved=False) for each in ranked], restart=restart)

    def state(self) -> dict[str, Any]:
        killers = [killer.model_dump(mode="json") for killer in self.killers]
        return {"killers": killers, "record": self.record, "idle": self.idle}

    def restore(self, state: dict[str, Any]) -> None:
        self.killers = [self.game.scenario(each, "killer") for each in state["killers"]]
        self.record, self.idle = state["record"], state["idle"]
