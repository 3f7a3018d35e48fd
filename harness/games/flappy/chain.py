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
GAIN, ENDINGS, STILL_ON = range(3)  # the columns in `_iterate`


class Chain:
    """A mortal bird's `Odds`. State 0 is the start. Only states that can lead to death are kept."""

    def __init__(self, successors: Ints, first_top: int) -> None:
        self.first_top = first_top
        self.successors = successors
        states, tops = successors.shape
        targets, counts = np.empty((2, successors.size), np.int32)
        row_starts = np.zeros(states + 1, np.int32)
        deaths = np.zeros((states, 2))
        size = _tally(successors, targets, counts, row_starts, deaths)
        moves = csr_array((counts[:size] / tops, targets[:size], row_starts), (states, states))
        self.dies_now: Floats = deaths.sum(axis=1) / tops
        self.scores_now: Floats = 1 - deaths[:, DIED] / tops

        at_risk = self.dies_now > 0
        while True:  # a state that can lead to one at risk is at risk too
            spread = at_risk | (moves @ at_risk > 0)
            if spread.sum() == at_risk.sum():
                break
            at_risk = spread
        self.death_is_certain = bool(at_risk.all())
        self.escapes_now: Floats = (moves @ ~at_risk)[at_risk]  # to where nothing can kill it
        if not self.death_is_certain:
            moves = moves[at_risk][:, at_risk]
            self.dies_now = self.dies_now[at_risk]
            self.scores_now = self.scores_now[at_risk]
        self.moves = moves

    @cached_property
    def death_chance(self) -> float:
        return 1.0 if self.death_is_certain else float(np.minimum(1, self._total(self.dies_now)))

    @cached_property
    def expected_score(self) -> float:
        return self._total(self.scores_now) if self.death_is_certain else math.inf

    def chance_of_reaching(self, score: int) -> float:
        """Adds up the birds that escape on the way, and those that score at the last pipe."""
        mass = self._start()
        escaped = 0.0
        forward = self.moves.T
        cycles, rest = divmod(score - 1, CYCLE)
        for _ in range(rest):
            escaped += float(mass @ self.escapes_now)
            mass = forward @ mass
        for remaining in reversed(range(cycles)):
            before = mass
            escaping = 0.0
            for _ in range(CYCLE):
                escaping += float(mass @ self.escapes_now)
                mass = forward @ mass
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
        cycle = ahead  # for each state: a cycle's gain and endings, and the games on at its start
        total = 0.0
        for _ in range(CYCLE - 1):
            cycle = ahead + self.moves @ cycle
        cycle[:, STILL_ON] = 1
        by_pipe = self._states_by_pipe()
        pipes = [(states, self.moves[states]) for states in by_pipe]
        for _ in range(MAX_CYCLES):
            starts = cycle[by_pipe[0]]
            still_on = cycle[0, STILL_ON]
            gain, ending, _ = starts[starts[:, [GAIN, ENDINGS]].any(axis=1)].T
            if not still_on:
                return total
            if len(ending) and ending.all():
                rates = gain / ending
                low = total + still_on * rates.min()
                high = total + still_on * rates.max()
                if high - low <= WORST_ERROR / 10 * low:
                    return float(low + high) / 2
            total += float(cycle[0, GAIN])
            for states, moves in reversed(pipes):  # each pipe has only its own third to move
                cycle[states] = moves @ cycle
        return math.nan

    def _states_by_pipe(self) -> list[Ints]:
        """For each pipe of the cycle, the states in which a bird can meet it."""
        found = np.zeros((CYCLE, len(self.dies_now)), bool)
        forward = self.moves.T
        new = self._start() > 0
        pipe = 0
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
        total = solve(per_pipe)
        pipes = solve(np.ones_like(per_pipe))
        # Each state's residual, rounding included, counts once for every visit to it.
        error = solve(np.abs(system @ total - per_pipe) + 1e-14 * np.abs(total))[0]
        is_sound = np.abs(system @ pipes - 1).max() + 1e-14 * np.abs(pipes).max() < 0.5
        return float(total[0]) if is_sound and 2 * error <= WORST_ERROR * total[0] else math.nan


@compiled
def _tally(successors: Ints, targets: Any, counts: Any, row_starts: Any, deaths: Floats) -> int:
    """Fills in a sparse matrix of how many tops lead from each state to each other."""
    places = np.zeros(len(successors), np.int32)  # one more than a target's last place
    size = 0
    for state in range(len(successors)):
        for target in successors[state]:
            if target < 0:
                deaths[state, target] += 1
            elif places[target] > row_starts[state]:
                counts[places[target] - 1] += 1
            else:
                targets[size] = target
                counts[size] = 1
                places[target] = size + 1
                size += 1
        row_starts[state + 1] = size
    return size
