"""Scenarios that training never saw, on which champions are scored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from harness.files.reading import plain
from harness.games.base import Game, Policy
from harness.seeds import Stream

STANDARD_EPISODES = 20


class Trial(NamedTuple):
    game: Game
    options: Mapping[str, Any]  # keys of a scenario
    episodes: int = STANDARD_EPISODES
    stream: Stream = Stream.TEST

    @classmethod
    def standard(cls, game: Game) -> "Trial":
        """The same for every run of this game."""
        return cls(game, game.standard_options)

    def summary(self, policy: Policy) -> dict[str, Any]:
        scenarios = self.game.trials(self.stream, 0, self.episodes, self.options)
        return self.game.summarise(self.game.referee(scenarios)(policy))

    def as_data(self) -> dict[str, Any]:
        return {**self.game.world, **plain(self.options), "episodes": self.episodes}
