"""The searched states as a Markov chain, with every top equally likely."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array

from harness.core.jit import compiled
from harness.core.proof import HeatMap
from harness.core.tape import Floats, Ints
from harness.games.flappy.search import DIED

CYCLE = 3  # pipes after which the spacings repeat
WORST_ERROR = 1e-4  # relative
MAX_CYCLES = 200  # after which the chain is taken to mix too slowly for iteration


class Chain:
    """State 0 is the start. Only states from which death is possible are kept."""

    def __init__(self, successors: Ints, first_top: int) -> None:
        self.first_top = first_top
        self.successors, (states, tops) = successors, successors.shape
        targets, counts = np.empty((2, successors.size), np.int32)
        row_starts, deaths = np.zeros(states + 1, np.int32), np.zeros((states, 2))
        size = _tally(successors, targets, counts, row_starts, deaths)
        moves = csr_array((counts[:size] / tops, targets[:size], row_starts), (states, states))
        self.dies_now: Floats = deaths.sum(axis=1) / tops
        self.scores_now: Floats = 1 - deaths[:, DIED] / tops

        at_risk = self.dies_now > 0
        while (spread := at_risk | (moves @ at_risk > 0)).sum() > at_risk.sum():
            at_risk = spread
        self.death_is_certain = bool(at_risk.all())
        self.escapes_now: Floats = (moves @ ~at_risk)[at_risk]  # to where nothing can kill it
        if not self.death_is_certain:
            moves = moves[at_risk][:, at_risk]
            self.dies_now, self.scores_now = self.dies_now[at_risk], self.scores_now[at_risk]
        self.moves = moves

    @cached_property
    def death_chance(self) -> float:
        return 1.0 if self.death_is_certain else float(np.minimum(1, self._total(self.dies_now)))

    @cached_property
    def expected_score(self) -> float:
        return self._total(self.scores_now) if self.death_is_certain else math.inf

    def chance_of_reaching(self, score: int) -> float:
        """The birds that escape on the way, and those that score at the last pipe."""
        mass, escaped = self._start(), 0.0
        forward, (cycles, rest) = self.moves.T, divmod(score - 1, CYCLE)
        for _ in range(rest):
            mass, escaped = forward @ mass, escaped + mass @ self.escapes_now
        for remaining in reversed(range(cycles)):
            before, escaping = mass, 0.0
            for _ in range(CYCLE):
                mass, escaping = forward @ mass, escaping + mass @ self.escapes_now
            escaped += escaping
            if mass.sum() < 1e-30:
                return float(escaped)
            # Once the survivors' distribution has settled, every cycle loses the same share.
            kept = mass.sum() / before.sum()
            if np.abs(mass - kept * before).sum() * remaining < WORST_ERROR * mass.sum():
                escaped += escaping * (kept ** np.arange(1, remaining + 1)).sum()
                mass *= kept**remaining
                break
        return min(1.0, float(escaped + mass @ self.scores_now))

    def heat_map(self) -> HeatMap:
        """For tops a and b: of the states that a can leave the bird in, the share that b kills."""
        states, tops = self.successors.shape
        leaves = np.zeros((tops, states + 2), np.float32)  # deaths fall in the last two columns
        leaves[np.arange(tops), self.successors] = 1
        leaves = leaves[:, :states]
        with np.errstate(invalid="ignore"):  # NaN where no bird survives a
            killed = leaves @ (self.successors < 0).astype(np.float32)
            shares: Floats = (killed / leaves.sum(axis=1, keepdims=True)).astype(np.float64)
        return HeatMap(shares, self.first_top, "Top of a gap", "Top of the next gap")

    def _start(self) -> Floats:
        return np.eye(1, len(self.dies_now)).ravel()

    def _total(self, per_pipe: Floats) -> float:
        """The expected sum of `per_pipe` over a game, or NaN if its error cannot be bounded."""
        total = self._iterate(per_pipe)
        return self._factorise(per_pipe) if math.isnan(total) else total

    def _iterate(self, per_pipe: Floats) -> float:
        """Sums cycle by cycle. It never subtracts, so the rarest death loses no precision.

        Every game ends or escapes once. So if, from any state, a later cycle adds between low and
        high for each such ending, the games that are still on will add between those in all.
        """
        ahead = np.column_stack([per_pipe, self.dies_now + self.escapes_now, 0 * per_pipe])
        cycle, total = ahead, 0.0  # a cycle's gain and endings, and the games on at its start
        for _ in range(CYCLE - 1):
            cycle = ahead + self.moves @ cycle
        cycle[:, 2] = 1
        pipes = [(states, self.moves[states]) for states in self._states_by_pipe()]
        for _ in range(MAX_CYCLES):
            starts, still_on = cycle[pipes[0][0]], cycle[0, 2]
            gain, ending, _ = starts[starts[:, :2].any(axis=1)].T
            if not still_on:
                return total
            if len(ending) and ending.all():
                rates = gain / ending
                low, high = total + still_on * rates.min(), total + still_on * rates.max()
                if high - low <= WORST_ERROR / 10 * low:
                    return float(low + high) / 2
            total += float(cycle[0, 0])
            for states, moves in reversed(pipes):  # each pipe has only its own third to move
                cycle[states] = moves @ cycle
        return math.nan

    def _states_by_pipe(self) -> list[Ints]:
        """For each pipe of the cycle, the states in which a bird can meet it."""
        found, forward = np.zeros((CYCLE, len(self.dies_now)), bool), self.moves.T
        new, pipe = self._start() > 0, 0
        while new.any():
            found[pipe] |= new
            pipe = (pipe + 1) % CYCLE
            new = (forward @ new > 0) & ~found[pipe]
        return [*map(np.flatnonzero, found)]

    def _factorise(self, per_pipe: Floats) -> float:
        """Solves total = per_pipe + moves @ total. Chains that mix slowly are sparse enough."""
        from scipy.sparse.linalg import splu

        system = csc_array(eye_array(len(per_pipe)) - self.moves)
        try:
            solve = splu(system).solve
        except RuntimeError:  # singular, after rounding
            return math.nan
        total, pipes = solve(per_pipe), solve(np.ones_like(per_pipe))
        # Each state's residual, rounding included, counts once for every visit to it.
        error = solve(np.abs(system @ total - per_pipe) + 1e-14 * np.abs(total))[0]
        is_sound = np.abs(system @ pipes - 1).max() + 1e-14 * np.abs(pipes).max() < 0.5
        return float(total[0]) if is_sound and 2 * error <= WORST_ERROR * total[0] else math.nan


@compiled
def _tally(successors: Ints, targets: Any, counts: Any, row_starts: Any, deaths: Floats) -> int:
    """Fills in a sparse matrix of how many tops lead from each state to each other."""
    places, size = np.zeros(len(successors), np.int32), 0  # one more than a target's last place
    for state in range(len(successors)):
        for target in successors[state]:
            if target < 0:
                deaths[state, target] += 1
            elif places[target] > row_starts[state]:
                counts[places[target] - 1] += 1
            else:
                targets[size], counts[size], places[target] = target, 1, size + 1
                size += 1
        row_starts[state + 1] = size
    return size
