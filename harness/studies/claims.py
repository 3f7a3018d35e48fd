"""The claims of Cordeiro et al., each with the rule by which a seed upholds it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean, median
from typing import NamedTuple

from harness.core.history import HistoryRow
from harness.studies.findings import Finding, HoldoutScore
from harness.studies.statistics import share

LONG_GAME = 10_000
PERFECT_FITNESS = 1 + 167 / 195  # three points take 167 frames; the paper divides by 195


class SeedResult(NamedTuple):
    """What one seed showed."""

    run: Finding
    proof: HoldoutScore
    history: Sequence[HistoryRow]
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
    """Something that the paper says, and how one seed is checked against it."""

    text: str  # as a table's row
    statement: str  # as a clause of a sentence
    topic: str  # in two or three words
    rule: str
    holds: Callable[[SeedResult], bool]
    measured: Callable[[Sequence[SeedResult]], str]


def _convergence(seeds: Sequence[SeedResult]) -> str:
    middle = median(seed.solved_by for seed in seeds)
    when = f"median generation {middle:g}" if math.isfinite(middle) else "median: never"
    return f"{when}; {sum(not seed.solved for seed in seeds)} never solved"


def _expectations(seeds: Sequence[SeedResult]) -> str:
    expected = [seed.proof.expectation or 0 for seed in seeds]
    return f"expected score: median {median(expected):,.0f}, best {max(expected):,.0f}"


CONVERGENCE = Claim(
    "Converges in about 20 generations",
    "it converges in about 20 generations",
    "convergence",
    "passes all three scenarios by generation 25",
    lambda seed: seed.solved_by <= 25,
    _convergence,
)
PLOTTED_FITNESS = Claim(
    "Best fitness is 1.86 (Figure 7)",
    "the best fitness is 1.86, as in Figure 7",
    "the 1.86",
    "reaches 1 + 167/195",
    lambda seed: math.isclose(seed.best_fitness, PERFECT_FITNESS),
    lambda seeds: f"median {median(seed.best_fitness for seed in seeds):.4f}",
)
STATED_FITNESS = Claim(
    "Best fitness is 2.0 (text)",
    "the best fitness is 2.0, as the text says",
    "the 2.0",
    "reaches 1.95",
    lambda seed: seed.best_fitness >= 1.95,
    lambda seeds: f"highest {max(seed.best_fitness for seed in seeds):.4f}",
)
TWO_THIRDS = Claim(
    "Mean fitness is about 2/3 of best",
    "the mean fitness is about 2/3 of the best",
    "the 2/3",
    "within 0.1 of 2/3 over the last 20 generations",
    lambda seed: abs(seed.mean_over_best - 2 / 3) <= 0.1,
    lambda seeds: f"median {median(seed.mean_over_best for seed in seeds):.2f}",
)
ONE_SPECIES = Claim(
    "One species is enough",
    "one species is enough",
    "one species",
    "never has a second species",
    lambda seed: seed.most_species == 1,
    lambda seeds: f"median peak of {median(seed.most_species for seed in seeds):g} species",
)
PERCEPTRON = Claim(
    "The champion is a perceptron",
    "the champion is a perceptron",
    "the perceptron",
    "no hidden node feeds the output",
    lambda seed: seed.run.hidden_nodes == 0,
    lambda seeds: f"hidden nodes: median {median(seed.run.hidden_nodes or 0 for seed in seeds):g}",
)
LONG_PLAY = Claim(
    "It scores more than 10,000 pipes",
    "the champion scores more than 10,000 pipes",
    "the 10,000 pipes",
    "on at least one of 20 unseen courses",
    lambda seed: seed.longest_game > LONG_GAME,
    lambda seeds: f"median longest game {median(seed.longest_game for seed in seeds):,.0f}",
)
ENDLESS_PLAY = Claim(
    "It plays indefinitely",
    "the champion plays indefinitely",
    "playing indefinitely",
    "no sequence of pipes can kill it, by proof",
    lambda seed: seed.proof.is_immortal is True,
    _expectations,
)
CLAIMS = (
    CONVERGENCE,
    PLOTTED_FITNESS,
    STATED_FITNESS,
    TWO_THIRDS,
    ONE_SPECIES,
    PERCEPTRON,
    LONG_PLAY,
    ENDLESS_PLAY,
)


def is_like_the_papers_run(seed: SeedResult) -> bool:
    """Whether it shows all that the paper's figures of a single run show."""
    return all(claim.holds(seed) for claim in (CONVERGENCE, TWO_THIRDS, ONE_SPECIES, PERCEPTRON))


class Grade(StrEnum):
    NOT_REPRODUCED = "not reproduced"
    PARTLY = "partly"
    REPRODUCED = "reproduced"

    @classmethod
    def of(cls, share_of_seeds: float) -> "Grade":
        if share_of_seeds >= 0.75:
            return cls.REPRODUCED
        return cls.PARTLY if share_of_seeds >= 0.25 else cls.NOT_REPRODUCED


@dataclass(frozen=True)
class SeedCount:
    """In how many seeds a rule holds."""

    holds_in: int
    holds_unsolved: int  # seeds that meet the rule, but do not count because they never solved
    seeds: int
    low: float  # the interval for the share
    high: float


@dataclass(frozen=True)
class Verdict(SeedCount):
    """A claim, with how it fared over all the seeds."""

    claim: str
    statement: str
    topic: str
    rule: str
    measured: str
    reproduced: bool
    verdict: Grade
    could_be: Sequence[Grade]  # the other verdicts that the interval allows


def tally(
    rule: Callable[[SeedResult], bool], results: Sequence[SeedResult], seeds: int
) -> SeedCount:
    """Counts the seeds that meet a rule. `seeds` includes any that failed, and have no result."""
    meeting = [seed for seed in results if rule(seed)]
    holds_in = sum(seed.solved for seed in meeting)
    estimate = share(holds_in, seeds)
    return SeedCount(holds_in, len(meeting) - holds_in, seeds, estimate.low, estimate.high)


def judge_claims(results: Sequence[SeedResult], seeds: int) -> list[Verdict]:
    return [_judge(claim, results, seeds) for claim in CLAIMS]


def _judge(claim: Claim, results: Sequence[SeedResult], seeds: int) -> Verdict:
    count = tally(claim.holds, results, seeds)
    grade = Grade.of(count.holds_in / seeds)
    grades = list(Grade)
    allowed = grades[grades.index(Grade.of(count.low)) : grades.index(Grade.of(count.high)) + 1]
    return Verdict(
        **vars(count),
        claim=claim.text,
        statement=claim.statement,
        topic=claim.topic,
        rule=claim.rule,
        measured=claim.measured(results),
        reproduced=grade is Grade.REPRODUCED,
        verdict=grade,
        could_be=[possible for possible in allowed if possible is not grade],
    )
