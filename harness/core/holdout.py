"""Scenarios that training never sees, on which champions are chosen and scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from harness.core.game import Game, Outcomes, Scenario, Summary
from harness.core.policy import Policy
from harness.core.rollouts import Rollouts
from harness.core.seeds import Stream
from harness.machine import one_thread

STANDARD_EPISODES = 20
MAX_EPISODES = 100_000
DEFAULT_LENGTH = 10_000  # where `evaluate` stops


@dataclass(frozen=True)
class Holdout:
    """A test of champions. With its defaults it is the standard one, the same for every run."""

    game: Game
    options: Mapping[str, object] = field(default_factory=dict)  # keys of a scenario
    episodes: int = STANDARD_EPISODES
    stream: Stream = Stream.TEST
    seed: int = 0
    length: int | None = None  # the score to stop at, if not the game's usual one

    def scenarios(self) -> list[Scenario]:
        """The test's scenarios: `episodes` draws of each random kind, and each fixed one once."""
        return [
            kind.drawn(self.stream, self.seed, episode)
            for kind in self.game.unseen(self.options, self.length)
            for episode in range(1 if kind.is_fixed else self.episodes)
        ]

    @one_thread()
    def outcomes(self, policy: Policy, engine: str = "fast") -> Outcomes:
        """How a policy does in each. A game without chance has only one."""
        [outcomes] = Rollouts(self.game, engine).play(self.scenarios(), [policy])
        return list({id(outcome): outcome for outcome in outcomes}.values())

    def summary(self, policy: Policy) -> Summary:
        return self.game.summarise(self.outcomes(policy))


def validation_draws(scenarios: Sequence[Scenario], draws: int) -> list[Scenario]:
    """Fixed draws of the training scenarios, the same for every run."""
    return [
        scenario.drawn(Stream.VALIDATION, draw, index)
        for draw in range(draws)
        for index, scenario in enumerate(scenarios)
    ]
