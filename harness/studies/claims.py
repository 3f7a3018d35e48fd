"""The claims of Cordeiro et al., each with the rule by which a seed upholds it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from harness.core.results import Record
from harness.studies.measurement import Measurement

LONG_GAME = 10_000
PERFECT_FITNESS = 1 + 167 / 195  # three points take 167 frames; the paper divides by 195


class SeedResult(NamedTuple):
    """What one seed showed."""

    run: Measurement
    history: Sequence[Record]
    longest_game: int

    @property
    def solved_by(self) -> float:
        return self.run.solved_generation or math.inf

    @property
    def solved(self) -> bool:
        return self.run.solved_generation is not None

    @property
    def best_fitness(self) -> float:
        return max(record.best_fitness for record in self.history)

    @property
    def mean_over_best(self) -> float:
        last = self.history[-20:]
        return fmean(row.mean_fitness for row in last) / fmean(row.best_fitness for row in last)

    @property
    def most_species(self) -> int:
        return max(record.species for record in self.history)


class Claim(NamedTuple):
    text: str
    rule: str
    holds: Callable[[SeedResult], bool]
    measured: Callable[[Sequence[SeedResult]], str]


def _convergence(seeds: Sequence[SeedResult]) -> str:
    middle = median(seed.solved_by for seed in seeds)
    when = f"median generation {middle:g}" if math.isfinite(middle) else "median: never"
    return f"{when}; {sum(not seed.solved for seed in seeds)} never solved"


def _expectations(seeds: Sequence[SeedResult]) -> str:
    expected = [seed.run.expectation or 0 for seed in seeds]
    return f"expected score: median {median(expected):,.0f}, best {max(expected):,.0f}"


CLAIMS = (
    Claim(
        "Converges in about 20 generations",
        "passes all three scenarios by generation 25",
        lambda seed: seed.solved_by <= 25,
        _convergence,
    ),
    Claim(
        "Best fitness is 1.86 (Figure 7)",
        "reaches 1 + 167/195",
        lambda seed: math.isclose(seed.best_fitness, PERFECT_FITNESS),
        lambda seeds: f"median {median(seed.best_fitness for seed in seeds):.4f}",
    ),
    Claim(
        "Best fitness is 2.0 (text)",
        "reaches 1.95",
        lambda seed: seed.best_fitness >= 1.95,
        lambda seeds: f"highest {max(seed.best_fitness for seed in seeds):.4f}",
    ),
    Claim(
        "Mean fitness is about 2/3 of best",
        "within 0.1 of 2/3 over the last 20 generations",
        lambda seed: abs(seed.mean_over_best - 2 / 3) <= 0.1,
        lambda seeds: f"median {median(seed.mean_over_best for seed in seeds):.2f}",
    ),
    Claim(
        "One species is enough",
        "never has a second species",
        lambda seed: seed.most_species == 1,
        lambda seeds: f"median peak of {median(seed.most_species for seed in seeds):g} species",
    ),
    Claim(
        "The champion is a perceptron",
        "no hidden node feeds the output",
        lambda seed: seed.run.hidden_nodes == 0,
        lambda seeds: (
            f"median {median(seed.run.hidden_nodes or 0 for seed in seeds):g} hidden nodes"
        ),
    ),
    Claim(
        "It scores more than 10,000 pipes",
        "on at least one of 20 unseen courses",
        lambda seed: seed.longest_game > LONG_GAME,
        lambda seeds: f"median longest game {median(seed.longest_game for seed in seeds):,.0f}",
    ),
    Claim(
        "It plays indefinitely",
        "no sequence of pipes can kill it, by proof",
        lambda seed: seed.run.verdict == "immortal",
        _expectations,
    ),
)


@dataclass(frozen=True)
class Verdict:
    claim: str
    rule: str
    measured: str
    holds_in: int
    seeds: int
    reproduced: bool
    verdict: str


def judge_claims(results: Sequence[SeedResult], seeds: int) -> list[Verdict]:
    """`seeds` includes those that failed and so have no result."""
    verdicts = []
    for claim in CLAIMS:
        holding = sum(seed.solved and claim.holds(seed) for seed in results)
        reproduced, partly = holding >= 0.75 * seeds, holding >= 0.25 * seeds
        word = "reproduced" if reproduced else "partly" if partly else "not reproduced"
        counts = (holding, seeds, reproduced, word)
        verdicts.append(Verdict(claim.text, claim.rule, claim.measured(results), *counts))
    return verdicts
