"""The tables of what was tested: the main measure, its interactions, and the secondary ones."""

from collections.abc import Sequence

from harness.files.table import TextTable
from harness.studies.analysis import Analysis
from harness.studies.effects import Contrast, Effect
from harness.studies.measures import GENERATIONS, NETWORKS, SOLVE_RATE, Better
from harness.studies.results import Study
from harness.studies.samples import MeasureSamples
from harness.views.text import cells
from harness.views.text.words import capitalised, listed


def answer_table(study: Study, analysis: Analysis) -> TextTable:
    """The one table that a terminal shows."""
    measure = analysis.measure
    title = capitalised(measure.name)
    if measure.unit not in measure.name:
        title += f", in {measure.unit}"
    if measure.better is not Better.NEITHER:
        title += f" ({measure.better.value} is better)"
    spans_games = len(study.design.games) > 1 and analysis.effects
    header, rows = _by_game(analysis) if spans_games else _by_level(study, analysis)
    return TextTable(title, header, rows, _how_to_read(study, analysis))


def _by_level(study: Study, analysis: Analysis) -> tuple[list[str], list[list[str]]]:
    """A row for each level of each factor, or for each arm if nothing is compared."""
    measure = analysis.measure
    # Solving sooner is no saving if a generation costs more.
    keys = [SOLVE_RATE.key, NETWORKS.key if measure is GENERATIONS else None]
    beside = [samples for samples in analysis.others if samples.measure.key in keys]
    header = ["Arm", "Share" if measure.is_share else "Median"]
    header += ["Networks to solve" if samples.measure.clock else "Solved" for samples in beside]
    rows = []
    for samples in analysis.main:
        if samples.measure.test_name:
            rows.append([f"On {samples.measure.test_name}:"])
        for name, arms, contrast in _levels(study, analysis, samples):
            row = [
                name,
                *(
                    cells.typical(column.measure, column.estimate(arms))
                    for column in [samples, *beside]
                ),
            ]
            rows.append(row + (_tested(contrast) if contrast else []))
        for baseline in study.baselines if measure.summary_key else ():
            rows.append([baseline.name, cells.baseline(samples.measure, baseline)])
    header += ["Ahead", "p"] if analysis.effects else []
    return header, [row + [""] * (len(header) - len(row)) for row in rows]


def _levels(
    study: Study, analysis: Analysis, samples: MeasureSamples
) -> list[tuple[str, list[int], Contrast | None]]:
    """Each level's name, its arms, and how it compares with its factor's first."""
    design = study.design
    if not analysis.effects:
        return [(design.full_name(arm), [index], None) for index, arm in enumerate(design.arms)]
    contrasts = {
        (*effect.factors, contrast.level): contrast
        for effect in analysis.effects
        for contrast in effect.contrasts
        if effect.measure is samples.measure
    }
    found = []
    for factor, levels in design.factors.items():
        for level in levels:
            arms = [at for at, arm in enumerate(design.arms) if arm.levels.get(factor) == level]
            found.append((level, arms, contrasts.get((factor, level))))
    return found


def _by_game(analysis: Analysis) -> tuple[list[str], list[list[str]]]:
    """For each level, its answer over all the games and then a row for each."""
    rows = []
    for effect in analysis.effects:
        samples = _samples_of(effect, analysis)
        where = f", on {effect.measure.test_name}" if effect.measure.test_name else ""
        for contrast in effect.contrasts:
            rows.append([contrast.level + where, "all", "", "", *_tested(contrast)])
            for game, result in contrast.games.items():
                rows.append(["", game, *_sides(samples, contrast, game), cells.ahead(result), ""])
    typical = "Share" if analysis.measure.is_share else "Median"
    return ["Arm", "Game", typical, "First arm's", "Ahead", "p"], rows


def _baselines(analysis: Analysis) -> str:
    """The first level of each factor."""
    names = dict.fromkeys(effect.contrasts[0].baseline for effect in analysis.effects)
    return listed([*names], "or")


def _samples_of(effect: Effect, analysis: Analysis) -> MeasureSamples:
    return next(samples for samples in analysis.samples if samples.measure is effect.measure)


def _sides(samples: MeasureSamples, contrast: Contrast, game: str) -> list[str]:
    """The two levels' medians or shares on one game."""
    pairs = [pair for pair in contrast.pairs if samples.games[pair.ours] == game]
    sides = (samples.estimate(set(arms)) for arms in zip(*pairs, strict=True))
    return [cells.typical(samples.measure, side) for side in sides]


def _tested(contrast: Contrast) -> list[str]:
    return [cells.ahead(contrast.ahead), cells.p_value(contrast.ahead.p)]


def _how_to_read(study: Study, analysis: Analysis) -> list[str]:
    if not analysis.effects:
        return []
    verb = "is higher than" if analysis.measure.better is Better.NEITHER else "beats"
    count = sum(len(effect.parts) for effect in [*analysis.effects, *analysis.interactions])
    note = (
        f'"Ahead" is how often a run {verb} a run of {_baselines(analysis)}, a tie counting '
        "half. A difference is established if p is under 0.05, which is just when the interval "
        "leaves out 50."
    )
    if count > 1:
        note += f" Both allow for {count} comparisons."
    if len(study.design.games) > 1:
        note += " Single games are not tested, and have plain 95% intervals."
    return [note]


def interaction_tables(effects: Sequence[Effect]) -> list[TextTable]:
    rows = []
    for effect in effects:
        where = f", on {effect.measure.test_name}" if effect.measure.test_name else ""
        for found in effect.interactions:
            before = f"{found.before:.0%} with {found.other_baseline}"
            after = f"{found.after:.0%} with {found.other_level}"
            rows.append([found.level + where, before, after, cells.p_value(found.ahead.p)])
    header = ["Level", "Ahead, in one case", "And in the other", "p"]
    note = "Two factors interact if the lead that one gives depends on the level of the other."
    return [TextTable("Interactions", header, rows, [note])] if rows else []


def secondary_tables(analysis: Analysis) -> list[TextTable]:
    """A measure on which no run differs from its counterpart is left out."""
    rows = []
    for effect in analysis.secondary:
        for contrast in effect.contrasts:
            if contrast.ahead.interval or contrast.ahead.value != 0.5:
                where = f" on {effect.measure.test_name}" if effect.measure.test_name else ""
                names = [contrast.level, effect.measure.ahead + where, contrast.baseline]
                rows.append([*names, *_tested(contrast)])
    header = ["Arm", "Whether it", "Than", "Ahead", "p"]
    note = (
        "Over 50% leans to yes. These are not corrected, and establish nothing: one p in twenty is "
        "under 0.05 by luck."
    )
    return [TextTable("Secondary measures", header, rows, [note])] if rows else []
