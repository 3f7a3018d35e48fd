"""From a study's runs to its answer: the effects on the main measure, and on the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from harness.studies.design import Design
from harness.studies.effects import (
    Contrast,
    Effect,
    Interaction,
    corrected,
    interactions,
    is_established,
    main_effects,
)
from harness.studies.measures import (
    UNSEEN_SCORE,
    Measure,
    can_solve,
    is_shared,
    study_measures,
    usual_time,
)
from harness.studies.permutation import Ahead
from harness.studies.results import ArmResult
from harness.studies.samples import MeasureSamples


@dataclass(frozen=True)
class Analysis:
    """A study's answer.

    Only the main measure can establish anything. With several tests, there is one on each.
    """

    reason: str  # why the main measure is not the usual one, if the user did not choose it
    main: Sequence[MeasureSamples]
    others: Sequence[MeasureSamples]
    effects: Sequence[Effect]  # of the factors, on the main measure
    interactions: Sequence[Effect]
    secondary: Sequence[Effect]  # of the factors, on the others

    @property
    def measure(self) -> Measure:
        return self.main[0].measure

    @property
    def samples(self) -> list[MeasureSamples]:
        return [*self.main, *self.others]

    def as_data(self) -> dict[str, Any]:
        return {
            "measure": self.measure.key,
            "effects": [*map(_effect_data, self.effects)],
            "interactions": [*map(_effect_data, self.interactions)],
        }


def analyse(
    design: Design, results: Sequence[ArmResult], test_names: Sequence[str] = ("",)
) -> Analysis:
    """Tests each factor on each measure. Only the main measure's effects are corrected.

    The names are of the design's tests, and then of the study's earlier ones, which are secondary.
    """
    key, reason = _main_key(design, results)
    main: list[MeasureSamples] = []
    others: list[MeasureSamples] = []
    for measure in study_measures(design, test_names):
        is_main = measure.key == key and measure.test < len(design.tests)
        (main if is_main else others).append(MeasureSamples(measure, results))
    tested = tested_effects(main, design)
    return Analysis(
        reason=reason,
        main=main,
        others=others,
        effects=[effect for effect in tested if effect.contrasts],
        interactions=[effect for effect in tested if effect.interactions],
        secondary=[effect for samples in others for effect in main_effects(samples, design)],
    )


def tested_effects(main: Sequence[MeasureSamples], design: Design) -> list[Effect]:
    """All that a study can establish, corrected together."""
    effects = [effect for samples in main for effect in main_effects(samples, design)]
    effects += [effect for samples in main for effect in interactions(samples, design)]
    return corrected(effects)


def _main_key(design: Design, results: Sequence[ArmResult]) -> tuple[str, str]:
    """Nothing here looks at which arm did better, so the choice cannot favour a finding."""
    time = usual_time(design)
    if design.measure or design.baselines:  # a baseline has only a score
        return design.measure or UNSEEN_SCORE, ""
    if not can_solve(design):
        return UNSEEN_SCORE, "nothing counts as solving"
    if not is_shared(time, design):
        return UNSEEN_SCORE, "solving cannot be compared between these arms"
    if not any(result.solved for result in results):
        return UNSEEN_SCORE, "no run solved"
    if MeasureSamples(time, results).cuts_off_a_median:
        return UNSEEN_SCORE, (
            "one arm's budget ends before another's typical run has solved. To compare the time "
            "to solve, give them all one budget with --set networks=N"
        )
    sizes = {(arm.game, arm.experiment.pop_size) for arm in design.arms}
    return time.key, "populations differ in size" if len(sizes) > len(design.games) else ""


def ahead_data(result: Ahead) -> dict[str, float | None]:
    low, high = result.interval or (None, None)
    return {"ahead": result.value, "low": low, "high": high}


def _effect_data(effect: Effect) -> dict[str, Any]:
    return {
        "factor": " × ".join(effect.factors),
        "measure": effect.measure.title,
        "better": effect.measure.better.value,
        "test": effect.measure.test_name,
        "p": effect.p,
        "established": is_established(effect),
        "contrasts": [*map(_part_data, effect.parts)],
    }


def _part_data(part: Contrast | Interaction) -> dict[str, Any]:
    verdict = {"p": part.ahead.p, "established": is_established(part.ahead)}
    if isinstance(part, Interaction):
        return {key: value for key, value in vars(part).items() if key != "ahead"} | verdict
    games = {game: ahead_data(result) for game, result in part.games.items()}
    names = {"level": part.level, "baseline": part.baseline}
    return names | ahead_data(part.ahead) | verdict | {"games": games}
