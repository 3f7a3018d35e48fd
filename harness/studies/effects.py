"""Compares the levels of each factor, and of each pair of factors, on one measure."""

import math
import statistics as basic
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import NamedTuple

from harness.core.tape import Floats
from harness.studies import statistics
from harness.studies.design import Grid
from harness.studies.measures import Better, Measure
from harness.studies.statistics import Estimate, Lead
from harness.studies.study import ArmResult


class Pair(NamedTuple):
    """Two arms, by their places in the study."""

    ours: int
    theirs: int


@dataclass(frozen=True)
class Contrast:
    """One level against the first. The lead is positive where `level` is the better."""

    level: str
    baseline: str
    typical: float  # the median of its runs, or their share
    typical_baseline: float
    lead: Lead
    established: bool = False


@dataclass(frozen=True)
class Interaction:
    """How a contrast changes when another factor goes from its first level to a later one."""

    other_baseline: str
    other_level: str
    before: Contrast
    after: Contrast
    lead: Lead  # after, less before
    established: bool = False


@dataclass(frozen=True)
class Effect:
    """All that is tested about one factor, or about the interaction of two, on one measure."""

    measure: Measure
    factors: Sequence[str]
    parts: Sequence[Contrast] | Sequence[Interaction]

    @property
    def p(self) -> float:
        """The smallest of its parts', corrected for their number."""
        return min(1.0, len(self.parts) * min(part.lead.p for part in self.parts))

    @property
    def established(self) -> bool:
        return any(part.established for part in self.parts)

    @property
    def contrasts(self) -> list[Contrast]:
        return [part for part in self.parts if isinstance(part, Contrast)]

    @property
    def interactions(self) -> list[Interaction]:
        return [part for part in self.parts if isinstance(part, Interaction)]


class Standings:
    """Every run's result on one measure, from which any arms can be compared."""

    def __init__(self, measure: Measure, results: Sequence[ArmResult], paired: bool) -> None:
        self.measure = measure
        self.paired = paired
        self.values = [measure.values(result) for result in results]
        self.meanings = [measure.meaning(result.arm.experiment) for result in results]
        # An unsolved run might have solved just after its budget. So that a larger budget is no
        # advantage, every run of the study is compared up to the smallest that was used up.
        rivals = [result for at, result in enumerate(results) if self._is_like_first(at)]
        self.cut_off = min(map(measure.budget, rivals), default=math.inf)

    def _is_like_first(self, arm: int) -> bool:
        return self.meanings[arm] == self.meanings[0]

    @property
    def past_cut_off(self) -> int:
        """How many runs solved, but too late to count as solved in a comparison."""
        values = [value for arm in self.values for value in arm if value is not None]
        return sum(self.cut_off < value < math.inf for value in values)

    @property
    def cuts_off_a_median(self) -> bool:
        """Whether one arm's budget ended before the typical run of another had solved."""
        medians = [self._typical({arm}) for arm in range(len(self.values))]
        return any(self.cut_off < median < math.inf for median in medians)

    def estimate(self, arm: int) -> Estimate | None:
        values = [value for value in self.values[arm] if value is not None]
        if not values:
            return None
        if self.measure.is_share:
            return statistics.share(int(sum(values)), len(values))
        return statistics.median(values)

    def contrast(self, level: str, baseline: str, pairs: Sequence[Pair]) -> Contrast | None:
        """Over these pairs of arms. None if the measure means different things, or one lacks it."""
        if not pairs or not self._can_compare(pairs):
            return None
        if self.paired:
            lead = statistics.paired_lead(self._gains(pairs, self._seeds(pairs)))
        else:
            [pair] = pairs
            ours = self._merits(pair.ours, self._seeds_of(pair.ours))
            theirs = self._merits(pair.theirs, self._seeds_of(pair.theirs))
            lead = statistics.unpaired_lead(ours, theirs)
        typical = self._typical({pair.ours for pair in pairs})
        typical_baseline = self._typical({pair.theirs for pair in pairs})
        return Contrast(level, baseline, typical, typical_baseline, lead)

    def change_in_lead(self, before: Sequence[Pair], after: Sequence[Pair]) -> Lead | None:
        """Between two lists of pairs that match one to one."""
        seeds = self._seeds([*before, *after])
        if not seeds:
            return None
        gains = zip(self._gains(before, seeds), self._gains(after, seeds), strict=True)
        return statistics.paired_lead([later - earlier for earlier, later in gains], limit=2)

    def _can_compare(self, pairs: Sequence[Pair]) -> bool:
        if any(self.meanings[pair.ours] != self.meanings[pair.theirs] for pair in pairs):
            return False
        if self.paired:
            return bool(self._seeds(pairs))
        return all(self._seeds_of(arm) for pair in pairs for arm in pair)

    def _seeds_of(self, arm: int) -> list[int]:
        """The places of its runs that have a value."""
        return [at for at, value in enumerate(self.values[arm]) if value is not None]

    def _seeds(self, pairs: Sequence[Pair]) -> list[int]:
        arms = {arm for pair in pairs for arm in pair}
        return sorted(set.intersection(*(set(self._seeds_of(arm)) for arm in arms)))

    def _gains(self, pairs: Sequence[Pair], seeds: Sequence[int]) -> list[Floats]:
        return [
            statistics.rank_gains(self._merits(pair.ours, seeds), self._merits(pair.theirs, seeds))
            for pair in pairs
        ]

    def _merits(self, arm: int, seeds: Sequence[int]) -> list[float]:
        """Its values as they are ranked: the higher the better, and cut off."""
        values = [float(self.values[arm][at] or 0) for at in seeds]
        values = [math.inf if value > self.cut_off else value for value in values]
        return [-value for value in values] if self.measure.better is Better.LOWER else values

    def _typical(self, arms: set[int]) -> float:
        values = [value for arm in arms for value in self.values[arm] if value is not None]
        return basic.fmean(values) if self.measure.is_share else basic.median(values)


def main_effects(standings: Standings, grid: Grid) -> list[Effect]:
    """For each factor: each later level against the first, over all levels of the others."""
    effects = []
    for index, factor in enumerate(grid.factors):
        contrasts = []
        for level in range(1, len(factor.levels)):
            pairs = _real(_pairs(grid, index, level))
            contrasts.append(standings.contrast(factor.levels[level], factor.levels[0], pairs))
        found = [each for each in contrasts if each]
        if found:
            effects.append(Effect(standings.measure, [factor.name], found))
    return effects


def interactions(standings: Standings, grid: Grid) -> list[Effect]:
    """For each pair of factors: whether the effect of the first depends on the second."""
    effects = []
    for first, second in combinations(range(len(grid.factors)), 2):
        one = grid.factors[first]
        other = grid.factors[second]
        parts = [
            _interaction(standings, grid, first, level, second, other_level)
            for level, other_level in product(
                range(1, len(one.levels)), range(1, len(other.levels))
            )
        ]
        found = [each for each in parts if each]
        if found:
            effects.append(Effect(standings.measure, [one.name, other.name], found))
    return effects


def _interaction(
    standings: Standings, grid: Grid, factor: int, level: int, other: int, other_level: int
) -> Interaction | None:
    before = _pairs(grid, factor, level, {other: 0})
    after = _pairs(grid, factor, level, {other: other_level})
    # Where an arm does not use one of the two factors, there is nothing to find out.
    squares = [
        (earlier, later)
        for earlier, later in zip(before, after, strict=True)
        if len({*earlier, *later}) == 4
    ]
    before = [earlier for earlier, _ in squares]
    after = [later for _, later in squares]
    names = grid.factors[factor].levels
    at_first = standings.contrast(names[level], names[0], before)
    at_later = standings.contrast(names[level], names[0], after)
    if not at_first or not at_later:
        return None
    change = standings.change_in_lead(before, after)
    others = grid.factors[other].levels
    return change and Interaction(others[0], others[other_level], at_first, at_later, change)


def _pairs(grid: Grid, factor: int, level: int, fixed: dict[int, int] | None = None) -> list[Pair]:
    """Each arm at this level, with the one that differs only in having the first level."""
    wanted = {factor: level, **(fixed or {})}
    pairs = []
    for cell, arm in grid.cells.items():
        if all(cell[index] == each for index, each in wanted.items()):
            baseline = (*cell[:factor], 0, *cell[factor + 1 :])
            pairs.append(Pair(arm, grid.cells[baseline]))
    return pairs


def _real(pairs: Sequence[Pair]) -> list[Pair]:
    """Without repeats, or an arm against itself, which come from a factor that it does not use."""
    return [pair for pair in dict.fromkeys(pairs) if pair.ours != pair.theirs]


def corrected(effects: Sequence[Effect]) -> list[Effect]:
    """Marks what is established among all of these. Each effect has an equal part of the risk."""
    chances = [part.lead.p for effect in effects for part in effect.parts]
    weights = [1 / len(effect.parts) for effect in effects for _ in effect.parts]
    holds = iter(statistics.holm(chances, weights))
    return [
        replace(effect, parts=[replace(part, established=next(holds)) for part in effect.parts])  # type: ignore[arg-type]
        for effect in effects
    ]
