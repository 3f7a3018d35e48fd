"""What a study found, in sentences for someone who has had one course in statistics."""

from collections.abc import Sequence

from harness.studies.analysis import Analysis
from harness.studies.effects import Contrast, Effect, is_established
from harness.studies.measures import Better, Measure
from harness.studies.results import Study
from harness.studies.samples import MeasureSamples
from harness.views.text import cells
from harness.views.text.words import abridged_list, counted


def failures(study: Study) -> list[str]:
    """A warning that runs have failed, if any have."""
    counts = [
        f"{len(result.runs) - len(result.done)} of {len(result.runs)} "
        f"in {study.design.full_name(result.arm)}"
        for result in study.results
        if len(result.done) < len(result.runs)
    ]
    if not counts:
        return []
    _, first = study.record.failures[0]
    return [
        f"Some runs failed: {abridged_list(counts, 'arms')}. A failed run counts as the worst "
        "result, so what follows may show the failures and not the settings. "
        f"The first cause: {first.error}"
    ]


def findings(study: Study, analysis: Analysis) -> list[str]:
    """What the main measure shows. The tables have the figures."""
    if not any(result.done for result in study.results):
        return ["Every run failed, so nothing is concluded."]
    lines = []
    if analysis.reason:
        lines.append(f"The main measure is {analysis.measure.name}, because {analysis.reason}.")
    best = [line for samples in analysis.main for line in _best_players(study, samples)]
    if not study.design.factors:
        return [*lines, *best] or ["There is only one arm, so nothing is compared."]
    if not analysis.effects:
        lines.append(f"No two arms both have a value of {analysis.measure.name} to compare.")
    lines += map(_effect, analysis.effects)
    return [*lines, *_interactions(analysis.interactions), *best, *_cut_offs(analysis.main[0])]


def is_open(analysis: Analysis) -> bool:
    """Whether more seeds might establish something."""
    results = [contrast.ahead for effect in analysis.effects for contrast in effect.contrasts]
    return any(result.interval and not is_established(result) for result in results)


def _effect(effect: Effect) -> str:
    measure = effect.measure
    baseline = effect.contrasts[0].baseline
    found = [contrast for contrast in effect.contrasts if is_established(contrast.ahead)]
    winners = [contrast for contrast in found if contrast.ahead.value > 0.5]
    losers = [contrast for contrast in found if contrast.ahead.value < 0.5]
    others = [contrast for contrast in effect.contrasts if not is_established(contrast.ahead)]
    games = len({game for contrast in effect.contrasts for game in contrast.games})
    scope = f" on {measure.test_name}" if measure.test_name else ""
    scope += f" over {counted(games, 'game')}" if games else ""
    sentences = []
    if winners:
        subject = f"Each of {_names(winners)}" if len(winners) > 1 else _names(winners)
        sentences.append(f"{subject} {measure.ahead} than {baseline}{scope}{_size(winners)}.")
    if losers:
        size = _size(losers, of_baseline=True)
        sentences.append(f"{baseline} {measure.ahead} than {_names(losers)}{scope}{size}.")
    if others:
        verb = "are" if len(others) > 1 else "is"
        sentences.append(
            f"{_names(others)} {verb} not established to differ from {baseline} in "
            f"{measure.name}{scope}{_size(others)}."
        )
    return " ".join(sentences)


def _names(contrasts: Sequence[Contrast]) -> str:
    return abridged_list([contrast.level for contrast in contrasts], "arms")


def _size(contrasts: Sequence[Contrast], of_baseline: bool = False) -> str:
    """The size of an effect that has one contrast. The table gives those of several."""
    if len(contrasts) > 1:
        return ""
    result = contrasts[0].ahead
    chance = 1 - result.value if of_baseline else result.value
    return f": it is ahead in {chance:.0%} of pairs of runs ({cells.p_phrase(result.p)})"


def _best_players(study: Study, samples: MeasureSamples) -> list[str]:
    """On each game that has more than two, baselines included."""
    measure = samples.measure
    lines = []
    for game in study.design.games if measure.better is not Better.NEITHER else ():
        values = _typical_values(study, samples, game)
        if len(values) <= 2 and not study.baselines:
            continue
        best = max(values.values(), key=measure.merit)
        names = [name for name, value in values.items() if value == best]
        if len(names) < len(values):
            where = f" on {game}" if len(study.design.games) > 1 else ""
            lines.append(
                f"The best {_typical_name(measure)}{where} is {cells.amount(measure, best)}, "
                f"by {abridged_list(names, 'players')}."
            )
    return lines


def _typical_name(measure: Measure) -> str:
    return measure.title if measure.is_share else f"median of {measure.title}"


def _typical_values(study: Study, samples: MeasureSamples, game: str) -> dict[str, float]:
    """Each player's median or share on one game, by its name."""
    measure = samples.measure
    values = {}
    for index, arm in enumerate(study.design.arms):
        estimate = samples.estimate([index])
        if arm.game == game and estimate:
            values[arm.name] = estimate.value
    for baseline in study.baselines:
        if baseline.game == game and measure.summary_key:
            summary = baseline.summaries[measure.test]
            values[f"{baseline.name} (a baseline)"] = summary[measure.summary_key]
    return values


def _interactions(effects: Sequence[Effect]) -> list[str]:
    lines = []
    for effect in effects:
        factor, other = effect.factors
        where = f" on {effect.measure.test_name}" if effect.measure.test_name else ""
        found = min(effect.interactions, key=lambda interaction: interaction.ahead.p)
        if is_established(effect):
            lines.append(
                f"The effect of {factor}{where} depends on {other} ({cells.p_phrase(effect.p)}): "
                f"{found.level} is ahead in {found.before:.0%} of pairs with "
                f"{found.other_baseline}, and in {found.after:.0%} with {found.other_level}."
            )
    if effects and not lines:
        return ["No factor's effect is established to depend on the level of another."]
    return lines


def _cut_offs(samples: MeasureSamples) -> list[str]:
    lines = []
    for game, cut_off in samples.cut_offs.items():
        late = samples.past_cut_off(game)
        runs = f"Runs on {game}" if len(samples.cut_offs) > 1 else "Runs"
        if late:
            lines.append(
                f"{runs} are compared up to {cut_off:,.0f} {samples.measure.unit}, the smallest "
                f"budget that left one unsolved, which makes {late:,} more count as unsolved."
            )
    return lines
