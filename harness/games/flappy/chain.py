"""The searched states as a Markov chain, with every top equally likely."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, gmres

from harness.errors import RunError
from harness.games.flappy.search import DIED
from harness.games.flappy.sensors import Ints
from harness.games.proof import HeatMap
from harness.networks.tape import Floats

CYCLE = 3  # pipes after which the spacings repeat
WORST_ERROR = 1e-4


class Chain:
    """State 0 is the start. Only states from which death is possible are kept."""

    def __init__(self, successors: Ints, first_top: int) -> None:
        self.first_top = first_top
        self.successors, (states, tops) = successors, successors.shape
        alive = successors >= 0
        row_starts = np.concatenate([[0], alive.sum(axis=1).cumsum()]).astype(np.int32)
        targets = successors[alive].astype(np.int32)
        moves = csr_array((np.full(len(targets), 1 / tops), targets, row_starts), (states, states))
        self.dies_now: Floats = 1 - alive.mean(axis=1)
        self.scores_now: Floats = (successors != DIED).mean(axis=1)

        at_risk = self.dies_now > 0
        while (spread := at_risk | (moves @ at_risk > 0)).sum() > at_risk.sum():
            at_risk = spread
        self.death_is_certain = bool(at_risk.all())
        if not self.death_is_certain:
            moves = moves[at_risk][:, at_risk]
            self.dies_now, self.scores_now = self.dies_now[at_risk], self.scores_now[at_risk]
        self.moves = moves

    @cached_property
    def death_chances(self) -> Floats:
        if self.death_is_certain:
            return np.ones_like(self.dies_now)
        return self._expected_total(self.dies_now).clip(0, 1)

    def death_chance(self) -> float:
        return float(self.death_chances[0])

    def expected_score(self) -> float | None:
        return float(self._expected_total(self.scores_now)[0]) if self.death_is_certain else None

    def chance_of_reaching(self, score: int) -> float:
        """The birds that never die, and those that die only after scoring that much."""
        mass = np.zeros_like(self.dies_now)
        mass[0] = 1
        forward, (cycles, rest) = self.moves.T, divmod(score - 1, CYCLE)
        for _ in range(rest):
            mass = forward @ mass
        for remaining in reversed(range(cycles)):
            before = mass
            for _ in range(CYCLE):
                mass = forward @ mass
            if mass.sum() < 1e-30:
                mass *= 0
                break
            # Once the survivors' distribution has settled, every cycle loses the same share.
            kept = mass.sum() / before.sum()
            if np.abs(mass - kept * before).sum() * remaining < WORST_ERROR * mass.sum():
                mass *= kept**remaining
                break
        dies_later = self.death_chances - (1 - self.scores_now)
        return float(np.clip(1 - self.death_chances[0] + mass @ dies_later, 0, 1))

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

    def _expected_total(self, per_pipe: Floats) -> Floats:
        """Solves total = per_pipe + moves @ total."""
        system = LinearOperator(self.moves.shape, lambda x: x - self.moves @ x, dtype=np.float64)
        total: Floats = np.zeros_like(per_pipe)
        for _ in range(10):
            total, _ = gmres(system, per_pipe, total, rtol=1e-9, restart=150, maxiter=1)
            # The largest residual bounds the error, relative to the number of pipes expected.
            error = np.abs(system @ total - per_pipe).max()
            if error <= 1e-7 * per_pipe.max():
                break
        if error > WORST_ERROR * per_pipe.max():
            raise RunError("the bird is mortal, but dies too rarely for its odds to be computed")
        return total
