"""The claims of Cordeiro et al., each with the rule by which a seed upholds it."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import Any, NamedTuple

from harness.display.table import Table, number
from harness.learners.base import Record
from harness.studies.finding import Finding

LONG_GAME = 10_000
PERFECT_FITNESS = 1 + 167 / 195  # three points take 167 frames; the paper divides by 195
VERDICT_RULE = (
    "A claim is reproduced if it holds in at least three quarters of the seeds, and partly "
    "reproduced from one quarter. Unsolved and failed seeds count against it."
)


class Evidence(NamedTuple):
    """What one seed showed."""

    finding: Finding
    history: Sequence[Record]
    longest_game: int

    @property
    def solved_by(self) -> float:
        return self.finding.solved_generation or math.inf

    @property
    def solved(self) -> bool:
        return self.finding.solved_generation is not None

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
    holds: Callable[[Evidence], bool]
    measured: Callable[[Sequence[Evidence]], str]


def _convergence(seeds: Sequence[Evidence]) -> str:
    middle = median(seed.solved_by for seed in seeds)
    when = f"median generation {middle:g}" if math.isfinite(middle) else "median: never"
    return f"{when}; {sum(not seed.solved for seed in seeds)} never solved"


def _expectations(seeds: Sequence[Evidence]) -> str:
    expected = [seed.finding.expectation or 0 for seed in seeds]
    return f"expected score: median {number(median(expected))}, best {number(max(expected))}"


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
        lambda seed: seed.finding.hidden_nodes == 0,
        lambda seeds: (
            f"median {median(seed.finding.hidden_nodes or 0 for seed in seeds):g} hidden nodes"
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
        lambda seed: seed.finding.verdict == "immortal",
        _expectations,
    ),
)


def judge_claims(evidence: Sequence[Evidence], seeds: int) -> list[dict[str, Any]]:
    """`seeds` includes those that failed and so left no evidence."""
    results = []
    for claim in CLAIMS:
        holding = sum(seed.solved and claim.holds(seed) for seed in evidence)
        reproduced, partly = holding >= 0.75 * seeds, holding >= 0.25 * seeds
        results.append(
            {
                "claim": claim.text,
                "rule": claim.rule,
                "measured": claim.measured(evidence),
                "holds_in": holding,
                "seeds": seeds,
                "reproduced": reproduced,
                "verdict": "reproduced" if reproduced else "partly" if partly else "not reproduced",
            }
        )
    return results


def claims_table(claims: Sequence[dict[str, Any]]) -> Table:
    rows = [
        [c["claim"], c["rule"], c["measured"], f"{c['holds_in']} of {c['seeds']}", c["verdict"]]
        for c in claims
    ]
    header = ["The paper's claim", "Rule for a seed", "Measured", "Seeds", "Verdict"]
    return Table("Cordeiro et al. 2019, claim by claim", header, rows, [VERDICT_RULE])
