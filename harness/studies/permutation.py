"""The one test of a study: how often a run of one arm is ahead of a run of another.

The runs of two arms are ranked together, and then shuffled between the arms many times. In each
shuffle, the runs that leave an arm rank higher or lower than those that join it. Those gains give
the interval, and the share of them on the far side of zero gives p, so the two cannot disagree.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.core.tape import Floats
from harness.studies.statistics import LEVEL

SHUFFLES = 20_000  # the first of them moves nothing
TAIL = round(SHUFFLES * LEVEL / 2)

Sample = Mapping[int, float]  # an arm's result by seed: the higher the better, and maybe infinite
Moves = NDArray[np.bool_]  # for one run: whether it changes arm, in each shuffle


class Match(NamedTuple):
    """Two arms on one game, which differ only in what is being tested."""

    ours: Sample
    theirs: Sample


@dataclass(frozen=True)
class Ahead:
    """The chance that a run of ours beats one of theirs, with a tie counting half."""

    value: float
    raw_p: float
    # The ends of the intervals at every level up to `LEVEL`, the widest first.
    lows: Floats = field(repr=False, compare=False)
    highs: Floats = field(repr=False, compare=False)
    has_spread: bool  # False if every seed says just the same, which leaves no interval
    correction: float = 1.0  # multiplies p, and so divides the chance that the interval misses

    @property
    def p(self) -> float:
        return min(1.0, self.raw_p * self.correction)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The values that the test does not reject. It leaves out 0.5 just if p is under 0.05."""
        if not self.has_spread:
            return None
        counts = np.arange(1, TAIL)  # of the shuffles beyond a value, each with a p of its own
        rejecting = np.sum(2 * counts / SHUFFLES * self.correction < LEVEL)
        return float(self.lows[rejecting]), float(self.highs[rejecting])


def chance_ahead(matches: Sequence[Match]) -> float:
    """The mean over the matches, each of which is ranked by itself."""
    leads = [
        (ours.mean() - theirs.mean()) / (len(ours) + len(theirs))
        for ours, theirs in map(_ranks, matches)
    ]
    return 0.5 + float(np.mean(leads))


def ahead(matches: Sequence[Match]) -> Ahead:
    """`chance_ahead`, with its p and its interval."""
    value = chance_ahead(matches)
    gains, weights = _shuffled(matches)
    beyond_zero = min(np.sum(gains <= 0), np.sum(gains >= 0))
    p = min(1.0, 2 * int(beyond_zero) / SHUFFLES)

    # A shuffle that moves no run fits every value.
    moved = weights > 0
    estimates = np.sort(0.5 + gains[moved] / weights[moved]).clip(0, 1)
    still = SHUFFLES - int(moved.sum())
    lows = np.concatenate([np.zeros(still), estimates])[:TAIL]
    highs = np.concatenate([np.ones(still), estimates[::-1]])[:TAIL]
    return Ahead(value, p, lows, highs, has_spread=not np.isclose(estimates[0], estimates[-1]))


def _ranks(match: Match) -> tuple[Floats, Floats]:
    """Each side's ranks, when both are ranked together. Runs that tie share their mean rank."""
    values = np.array([*match.ours.values(), *match.theirs.values()], float)
    ordered = np.sort(values)
    ranks = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
    return ranks[: len(match.ours)], ranks[len(match.ours) :]


def _shuffled(matches: Sequence[Match]) -> tuple[Floats, Floats]:
    """For each shuffle: the gain in rank of the runs that it moves, and their weight.

    Matches with the same seeds are shuffled alike, since runs that share a seed start alike.
    """
    by_seeds: dict[tuple[tuple[int, ...], ...], list[Floats]] = defaultdict(list)
    for match in matches:
        ours, theirs = _ranks(match)
        by_seeds[tuple(match.ours), tuple(match.theirs)].append(np.concatenate([ours, -theirs]))
    gains = np.zeros(SHUFFLES)
    weights = np.zeros(SHUFFLES)
    for (our_seeds, their_seeds), signed_ranks in by_seeds.items():
        totals = np.sum(signed_ranks, axis=0)  # halves add up exactly, so ties stay ties
        gain = np.zeros(SHUFFLES)
        moved = np.zeros(SHUFFLES)
        for total, moves in zip(totals, _moves(our_seeds, their_seeds), strict=True):
            gain += total * moves
            moved += moves
        scale = 1 / len(our_seeds) + 1 / len(their_seeds)
        gains += scale * gain / len(totals)
        weights += scale * len(signed_ranks) * moved / 2
    return gains, weights


def _moves(our_seeds: Sequence[int], their_seeds: Sequence[int]) -> Iterator[Moves]:
    """Whether a run changes arm in each shuffle: for each of our runs, and then each of theirs.

    Where the arms have the same seeds, a seed's two runs may swap. If not, all are dealt afresh.
    """
    if our_seeds == their_seeds:
        yield from map(_swaps, [*our_seeds, *their_seeds])
        return
    generator = np.random.RandomState(0)  # unlike `Generator`, it is the same in every NumPy
    places = np.full(SHUFFLES, len(our_seeds))
    sides = [True] * len(our_seeds) + [False] * len(their_seeds)
    for dealt, was_ours in enumerate(sides):
        is_ours = generator.random_sample(SHUFFLES) * (len(sides) - dealt) < places
        is_ours[0] = was_ours
        places -= is_ours
        yield is_ours != was_ours


@lru_cache(1024)
def _swaps(seed: int) -> Moves:
    swaps = np.random.RandomState(divmod(seed, 2**32)).random_sample(SHUFFLES) < 0.5
    swaps[0] = False
    return swaps


def holm(results: Sequence[Ahead], weights: Sequence[float]) -> list[Ahead]:
    """Corrects them all together. Each has a part of the risk in proportion to its weight."""
    corrected = list(results)
    remaining = sum(weights)
    last_p = 0.0
    for index in sorted(range(len(results)), key=lambda at: results[at].raw_p / weights[at]):
        raw_p = results[index].raw_p
        correction = max(remaining / weights[index], last_p / raw_p, 1.0)
        corrected[index] = replace(results[index], correction=correction)
        last_p = raw_p * correction
        remaining -= weights[index]
    return corrected
