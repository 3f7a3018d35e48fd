"""Compares the levels of each factor, and of each pair of factors, on one measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

from harness.studies.design import Design
from harness.studies.measures import Measure
from harness.studies.permutation import Ahead, Match, ahead, chance_ahead, holm
from harness.studies.samples import MeasureSamples, Pair
from harness.studies.statistics import LEVEL


@dataclass(frozen=True)
class Contrast:
    """One level against the first, over all levels of the other factors and all the games."""

    level: str
    baseline: str
    pairs: Sequence[Pair]
    ahead: Ahead
    games: Mapping[str, Ahead] = field(default_factory=dict)  # if there are several


@dataclass(frozen=True)
class Interaction:
    """How a contrast changes when another factor goes from its first level to a later one."""

    level: str
    other_baseline: str
    other_level: str
    before: float  # how often the level is ahead of its own baseline, with each of those two
    after: float
    ahead: Ahead  # 0.5, plus half the change


@dataclass(frozen=True)
class Effect:
    """All that is tested about one factor, or about the interaction of two, on one measure."""

    measure: Measure
    factors: Sequence[str]
    parts: Sequence[Contrast | Interaction]

    @property
    def p(self) -> float:
        return min(part.ahead.p for part in self.parts)

    @property
    def contrasts(self) -> list[Contrast]:
        return [part for part in self.parts if isinstance(part, Contrast)]

    @property
    def interactions(self) -> list[Interaction]:
        return [part for part in self.parts if isinstance(part, Interaction)]


def is_established(result: Ahead | Effect) -> bool:
    """The printed rule. It is for the main measure, once that has been `corrected`."""
    return result.p < LEVEL


def main_effects(samples: MeasureSamples, design: Design) -> list[Effect]:
    """The effect of each factor: every later level against its first."""
    effects = []
    for factor, (baseline, *levels) in design.factors.items():
        contrasts = []
        for level in levels:
            pairs = _pairs(design, factor, level, baseline)
            matches = samples.matches(pairs)
            if matches:
                games = _on_each_game(design, pairs, matches)
                contrasts.append(Contrast(level, baseline, pairs, ahead(matches), games))
        if contrasts:
            effects.append(Effect(samples.measure, [factor], contrasts))
    return effects


def _on_each_game(
    design: Design, pairs: Sequence[Pair], matches: Sequence[Match]
) -> dict[str, Ahead]:
    by_game: dict[str, list[Match]] = {}
    for pair, match in zip(pairs, matches, strict=True) if len(design.games) > 1 else ():
        by_game.setdefault(design.arms[pair.ours].game, []).append(match)
    return {game: ahead(own) for game, own in by_game.items()}


def interactions(samples: MeasureSamples, design: Design) -> list[Effect]:
    """For each pair of factors: whether the effect of the first depends on the second."""
    effects = []
    factors = design.factors
    for factor, other in combinations(factors, 2):
        baseline, *levels = factors[factor]
        other_baseline, *other_levels = factors[other]
        parts = []
        for level, other_level in product(levels, other_levels):
            pairs = _pairs(design, factor, level, baseline)
            before = samples.matches(_having(design, pairs, other, other_baseline))
            after = samples.matches(_having(design, pairs, other, other_level))
            if before and len(before) == len(after):
                change = ahead([*after, *(Match(match.theirs, match.ours) for match in before)])
                chances = (chance_ahead(before), chance_ahead(after))
                parts.append(Interaction(level, other_baseline, other_level, *chances, change))
        if parts:
            effects.append(Effect(samples.measure, [factor, other], parts))
    return effects


def _pairs(design: Design, factor: str, level: str, baseline: str) -> list[Pair]:
    """Each arm at this level, with those at the baseline that differ in nothing else.

    An arm that does not use some factor stands for all its levels.
    """
    levels = [arm.levels for arm in design.arms]
    ours = [arm for arm, own in enumerate(levels) if own.get(factor) == level]
    theirs = [arm for arm, own in enumerate(levels) if own.get(factor) == baseline]
    pairs = []
    for one, other in product(ours, theirs):
        shared = levels[one].keys() & levels[other].keys() - {factor}
        if all(levels[one][key] == levels[other][key] for key in shared):
            pairs.append(Pair(one, other))
    return pairs


def _having(design: Design, pairs: Sequence[Pair], factor: str, level: str) -> list[Pair]:
    """The pairs in which both arms have this level."""
    return [
        pair for pair in pairs if all(design.arms[arm].levels.get(factor) == level for arm in pair)
    ]


def corrected(effects: Sequence[Effect]) -> list[Effect]:
    """With Holm's correction over all of these. Each effect has an equal part of the risk."""
    results = [part.ahead for effect in effects for part in effect.parts]
    weights = [1 / len(effect.parts) for effect in effects for _ in effect.parts]
    adjusted = iter(holm(results, weights))
    return [
        replace(effect, parts=[replace(part, ahead=next(adjusted)) for part in effect.parts])
        for effect in effects
    ]
