"""Every run's result on one measure, from which any arms can be described or compared."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.studies import statistics
from harness.studies.measures import Measure
from harness.studies.permutation import Match
from harness.studies.results import ArmResult
from harness.studies.statistics import Estimate


class Pair(NamedTuple):
    """Two arms of one game, by their places in the study."""

    ours: int
    theirs: int


class MeasureSamples:
    """One measure's `values`: for each arm, by seed."""

    def __init__(self, measure: Measure, results: Sequence[ArmResult]) -> None:
        self.measure = measure
        self.values = [measure.values(result) for result in results]
        self.games = [result.arm.game for result in results]
        self.meanings = [measure.meaning(result.arm.experiment) for result in results]
        # An unsolved run might have solved just after its budget. So that a larger budget is no
        # advantage, all the runs of a game are compared up to the smallest that was used up.
        self.cut_offs = dict.fromkeys(self.games, math.inf)
        for result, game, meaning in zip(results, self.games, self.meanings, strict=True):
            if meaning == self.meanings[self.games.index(game)]:
                self.cut_offs[game] = min(self.cut_offs[game], measure.budget(result))

    def past_cut_off(self, game: str) -> int:
        """How many of its runs solved, but too late to count as solved in a comparison."""
        arms = [arm for arm, played in enumerate(self.games) if played == game]
        return sum(self.cut_offs[game] < value < math.inf for value in self._pooled(arms))

    @property
    def cuts_off_a_median(self) -> bool:
        """Whether one arm's budget ended before the typical run of another had solved."""
        for arm, game in enumerate(self.games):
            median = self.estimate([arm])
            if median and self.cut_offs[game] < median.value < math.inf:
                return True
        return False

    def estimate(self, arms: Iterable[int]) -> Estimate | None:
        """The median or the share of these arms' runs, if any has a value."""
        values = self._pooled(arms)
        if not values:
            return None
        if self.measure.is_share:
            return statistics.share(int(sum(values)), len(values))
        return statistics.median(values)

    def matches(self, pairs: Sequence[Pair]) -> list[Match]:
        """None at all if the measure means different things in a pair, or if an arm lacks it."""
        for ours, theirs in pairs:
            has_values = self.values[ours] and self.values[theirs]
            if not has_values or self.meanings[ours] != self.meanings[theirs]:
                return []
        return [Match(self._merits(ours), self._merits(theirs)) for ours, theirs in pairs]

    def _merits(self, arm: int) -> dict[int, float]:
        cut_off = self.cut_offs[self.games[arm]]
        return {
            seed: self.measure.merit(math.inf if value > cut_off else value)
            for seed, value in self.values[arm].items()
        }

    def _pooled(self, arms: Iterable[int]) -> list[float]:
        return [value for arm in arms for value in self.values[arm].values()]
