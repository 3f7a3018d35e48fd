"""Birds that look at nothing, for comparisons."""

import math
from collections.abc import Sequence

from harness.core.extras import Baseline
from harness.core.game import Game
from harness.core.holdout import Holdout
from harness.core.seeds import Stream

PERIODS = range(1, 41)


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


def baselines(game: Game) -> list[Baseline]:
    """One that flaps all the time, and one with the best period on validation courses."""
    play = game.engine(Holdout(game, {}, 50, Stream.VALIDATION, length=20).scenarios())

    def merit(bird: Metronome) -> tuple[float, int]:
        outcomes = play(bird)
        return sum(each.score for each in outcomes), sum(each.frames for each in outcomes)

    best = max(map(Metronome, PERIODS), key=merit)
    return [
        Baseline("flap every 2 frames", game, Metronome(2)),
        Baseline("best fixed period", game, best, f"period {best.period}"),
    ]
