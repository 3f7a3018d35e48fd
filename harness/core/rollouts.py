"""Plays policies through scenarios on the quickest engine, and counts training's steps."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Protocol, runtime_checkable

from harness.core.game import Game, Outcome, Outcomes, Scenario
from harness.core.network import Network
from harness.core.policy import Policy, Recorder
from harness.core.stepping import Traced, play_out

# Plays several policies through the same scenarios, and returns the outcomes of each.
PlayAll = Callable[[Sequence[Scenario], Sequence[Policy]], Sequence[Outcomes]]
# The same, on the engine whose name comes first.
Players = Callable[[str, Sequence[Scenario], Sequence[Policy]], Sequence[Outcomes]]


@runtime_checkable
class MayLackChance(Protocol):
    """A game in which all seeds may give the same episode."""

    @property
    def has_chance(self) -> bool:
        """Whether seeds have been seen to give different episodes, so that some can be unseen."""

    def play_sparingly(
        self, play_all: PlayAll, scenarios: Sequence[Scenario], policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        """What `play_all` would give. An episode that was not played again is the same object."""


def has_chance(game: Game) -> bool:
    return game.has_chance if isinstance(game, MayLackChance) else True


def engine_for(
    game: Game, scenarios: Sequence[Scenario], name: str = "fast"
) -> Callable[[Sequence[Policy]], Sequence[Outcomes]]:
    """A function that plays any policies through these scenarios, and returns their outcomes."""
    compiled = game.compiled_engine(scenarios) if name == "fast" else None

    def play(policies: Sequence[Policy]) -> list[Outcomes]:
        networks = [policy for policy in policies if isinstance(policy, Network)]
        quick = iter(compiled(networks) if compiled and networks else ())
        return [
            traced(next(quick), game, scenarios, policy)
            if compiled and isinstance(policy, Network)
            else [_stepped(game, scenario, name, policy) for scenario in scenarios]
            for policy in policies
        ]

    return play


def outcomes_of(
    game: Game, scenarios: Sequence[Scenario], policy: Policy, engine: str = "fast"
) -> Outcomes:
    """How one policy does in each of these scenarios."""
    [outcomes] = engine_for(game, scenarios, engine)([policy])
    return outcomes


def _stepped(game: Game, scenario: Scenario, engine: str, policy: Policy) -> Outcome:
    """Plays one frame at a time. A policy that might not play so again is recorded."""
    episode = game.start(scenario, engine)
    if isinstance(policy, Network):
        outcome = play_out(game, episode, policy)
    else:
        recorder = Recorder(policy, len(game.output_names))
        outcome = play_out(game, episode, recorder)
        policy = recorder.playback()
    traced([outcome], game, [scenario], policy)
    return outcome


def traced(
    outcomes: Outcomes, game: Game, scenarios: Sequence[Scenario], policy: Policy
) -> Outcomes:
    """The same outcomes, each now knowing how to play itself again for its `trace`."""
    for outcome, scenario in zip(outcomes, scenarios, strict=True):
        if isinstance(outcome, Traced):
            outcome.source = (game, scenario, policy)
    return outcomes


def in_this_process(game: Game) -> Players:
    prepared = lru_cache(8)(partial(engine_for, game))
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
