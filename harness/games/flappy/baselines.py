"""Birds that look at nothing, for comparisons."""

from itertools import cycle
from typing import NamedTuple

from harness.games.base import Baseline, Game, Player
from harness.seeds import Stream

PERIODS = range(1, 41)


class Metronome(NamedTuple):
    period: int

    def start(self) -> Player:
        beats = cycle([[float("inf")], *[[float("-inf")]] * (self.period - 1)])
        return lambda _: next(beats)


def baselines(game: Game) -> list[Baseline]:
    play = game.referee(game.trials(Stream.VALIDATION, 0, 50, {"pipes": 20}))

    def merit(bird: Metronome) -> tuple[int, int]:
        outcomes = play(bird)
        return sum(each.score for each in outcomes), sum(each.frames for each in outcomes)

    best = max(map(Metronome, PERIODS), key=merit)
    return [
        Baseline("flap every 2 frames", game, Metronome(2)),
        Baseline("best fixed period", game, best, f"period {best.period}"),
    ]
