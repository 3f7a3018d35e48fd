"""A curriculum that trains against the prover, until a network is proved immortal."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from harness.core.game import Game, Scenario
from harness.core.proof import provable
from harness.core.results import Ending, Individual, Stop
from harness.core.seeds import Stream, derive
from harness.core.trainer import Curriculum, Review
from harness.schema import Settings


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
        passers = [network for network in ranked if network.passed][: self.settings.per_generation]
        for index, passer in enumerate(passers):
            choice = derive(Stream.TRAINING, self.seed, generation, index, 0)
            killer = provable(self.game).counterexample(passer.policy, choice)
            if killer is None:
                text = "proved immortal: no sequence of pipes kills the champion"
                ranked = [network._replace(solved=network is passer) for network in ranked]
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
        return Review([network._replace(solved=False) for network in ranked], restart=is_stuck)

    def _set_record(self, fitness: float | None) -> None:
        self.record = fitness
        self.idle = 0

    def state(self) -> dict[str, Any]:
        killers = [killer.model_dump(mode="json") for killer in self.killers]
        return {"killers": killers, "record": self.record, "idle": self.idle}

    def restore(self, state: dict[str, Any]) -> None:
        self.killers = [self.game.scenario(killer, "killer") for killer in state["killers"]]
        self.record = state["record"]
        self.idle = state["idle"]
