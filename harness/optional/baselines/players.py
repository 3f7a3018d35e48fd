"""Each game's untrained players."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from harness.core.game import Game
from harness.core.holdout import Holdout
from harness.core.policy import Policy
from harness.core.rollouts import outcomes_of
from harness.core.seeds import Stream
from harness.games.flappy.game import Flappy

PERIODS = range(1, 41)


class Baseline(NamedTuple):
    """A policy that was not trained, with the game as it is wired for that policy."""

    name: str
    game: Game
    policy: Policy
    note: str = ""


@runtime_checkable
class HasBaselines(Protocol):
    """A game that has untrained players, which a study can show beside the trained ones."""

    def baselines(self) -> Sequence[Baseline]: ...


def players_of(game: Game) -> Sequence[Baseline]:
    """The game's untrained players. Most games have none."""
    if isinstance(game, Flappy):
        return _birds(game)
    return game.baselines() if isinstance(game, HasBaselines) else []


def has_players(game: Game) -> bool:
    return isinstance(game, Flappy | HasBaselines)


class Metronome:
    """A policy that flaps once in every `period` frames."""

    def __init__(self, period: int) -> None:
        self.period = period
        self.frame = -1

    def __call__(self, _: Sequence[float]) -> list[float]:
        self.frame += 1
        return [-math.inf if self.frame % self.period else math.inf]

    def reset(self) -> None:
        self.frame = -1


def _birds(game: Game) -> list[Baseline]:
    """A bird that flaps all the time, and one with the best period on validation courses."""
    courses = Holdout(game, {}, 50, Stream.VALIDATION, length=20).scenarios()

    def merit(bird: Metronome) -> tuple[float, int]:
        outcomes = outcomes_of(game, courses, bird)
        score = sum(outcome.score for outcome in outcomes)
        frames = sum(outcome.frames for outcome in outcomes)
        return score, frames

    best = max(map(Metronome, PERIODS), key=merit)
    return [
        Baseline("flap every 2 frames", game, Metronome(2)),
        Baseline("best fixed period", game, best, f"period {best.period}"),
    ]
