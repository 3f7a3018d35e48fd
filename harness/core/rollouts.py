"""All the playing that training does goes through here, where its steps are counted."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Protocol, runtime_checkable

from harness.core.game import Game, Outcomes, Scenario
from harness.core.policy import Policy

# Plays several policies through the same scenarios, and returns the outcomes of each.
PlayAll = Callable[[Sequence[Scenario], Sequence[Policy]], Sequence[Outcomes]]
# The same, on the engine whose name comes first.
Players = Callable[[str, Sequence[Scenario], Sequence[Policy]], Sequence[Outcomes]]


@runtime_checkable
class MayLackChance(Protocol):
    """For a game in which all seeds may give the same episode."""

    def play_sparingly(
        self, play_all: PlayAll, scenarios: Sequence[Scenario], policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        """What `play_all` would give. An episode that was not played again is the same object."""


def in_this_process(game: Game) -> Players:
    prepared = lru_cache(8)(game.batch_engine)
    return lambda engine, scenarios, policies: prepared(tuple(scenarios), engine)(policies)


class Rollouts:
    """Plays policies on `engine`, by default in this process."""

    def __init__(self, game: Game, engine: str = "fast", players: Players | None = None) -> None:
        self.game = game
        self.engine = engine
        self.steps = 0  # that have really been played
        self._players = players or in_this_process(game)
        self._sparing = game.play_sparingly if isinstance(game, MayLackChance) else None

    def play(
        self, scenarios: Sequence[Scenario], policies: Sequence[Policy], engine: str | None = None
    ) -> Sequence[Outcomes]:
        """Each policy's outcomes in these scenarios."""
        if not policies:
            return []
        play_all = partial(self._counted, engine or self.engine)
        if self._sparing:
            return self._sparing(play_all, scenarios, policies)
        return play_all(scenarios, policies)

    def _counted(
        self, engine: str, scenarios: Sequence[Scenario], policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        played = self._players(engine, scenarios, policies)
        self.steps += sum([outcome.frames for outcomes in played for outcome in outcomes])
        return played
