"""What a study found, in sentences for someone who has had one course in statistics."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from harness.config.experiment import Experiment
from harness.config.identity import Identity, identity, is_digest
from harness.core.game import Game
from harness.core.validation import ScoredByMeans
from harness.studies.analysis import Analysis, Choice, OpenQuestion
from harness.studies.design import Arm
from harness.studies.effects import Contrast, Effect, Interaction
from harness.studies.measures import GENERATIONS, NETWORKS, SOLVE_RATE, Better, Measure, is_shared
from harness.studies.study import ArmResult
from harness.views.text import cells
from harness.views.text.words import counted, listed

MAX_NAMED = 6
MAX_HINTS = 3
MOST_SEEDS = 2000  # that are worth suggesting
_ROUNDING = ((100, 10), (500, 50), (math.inf, 100))  # up to so many seeds, in steps of so many
Rerun = Callable[[int], str]  # says how to run the study with so many seeds


def what_differs(varying: Mapping[str, Sequence[object]]) -> str:
    """A sentence that names the settings in which the arms differ."""
    if not varying:
        return "The arms have the same settings."
    keys = [*dict.fromkeys(_setting_name(key, varying) for key in varying)]
    if len(keys) <= 2:
        keys = [_with_values(key, varying.get(key, [])) for key in keys]
    if len(keys) > MAX_NAMED + 1:
        keys[MAX_NAMED:] = [f"{len(keys) - MAX_NAMED} more settings, which runs.csv lists"]
    return f"The arms differ in {listed(keys)}."


def _setting_name(key: str, varying: Collection[str]) -> str:
    """A list goes by its name, and a function's parameters and code go with the function."""
    if is_digest(key):
        return "your code"
    group, _, rest = key.partition(".")
    return group if rest[:1].isdigit() or f"{group}.function" in varying else key


def _with_values(key: str, values: Sequence[object]) -> str:
    if any(isinstance(value, list) for value in values):
        return key
    given = [value for value in values if value is not None]
    texts = [f"{value:g}" if isinstance(value, float) else str(value) for value in given]
    distinct = [*dict.fromkeys(texts)]
    return f"{key} ({', '.join(distinct)})" if 1 < len(distinct) <= MAX_NAMED else key


def what_solved_means(arms: Sequence[Arm]) -> str:
    """A sentence that says what "solved" means in this study."""
    first = arms[0].experiment
    if not is_shared(SOLVE_RATE, arms):
        return f"The arms have different goals. In {arms[0].name}, a run {_solves(first)}."
    has_own_games = any(arm.experiment.game.world != first.game.world for arm in arms)
    where = " Each arm does so in the game that it trains in." if has_own_games else ""
    return f"A run {_solves(first)}.{where}"


def _solves(experiment: Experiment) -> str:
    return solving_phrase(identity(experiment), experiment.game, bool(experiment.mean_goal))


def solving_phrase(settings: Identity, game: Game, is_by_mean: bool) -> str:
    """What "solved" means under a run's settings, in words that can follow "a run"."""
    if is_by_mean and isinstance(game, ScoredByMeans):
        return f"has solved the task once its champion has {game.mean_goal_phrase()}"
    if "counterexamples.keep" in settings:
        return "has solved the task once one of its networks is proved never to die"
    goals = _listed_count(settings, "goal")
    count = goals or _listed_count(settings, "scenarios")
    kind = "goal scenario" if goals else "training scenario"
    scenarios = {1: f"the {kind}", 2: f"both {kind}s"}.get(count, f"all {count} {kind}s")
    return (
        f"has solved the task once one of its networks passes {scenarios}, "
        f"which means {game.passing}"
    )


def _listed_count(settings: Identity, key: str) -> int:
    """An identity has `key.0.weight` and so on for a list of scenarios."""
    return sum(name.startswith(f"{key}.") and name.endswith(".weight") for name in settings)


def solve_counts(results: Sequence[ArmResult]) -> str:
    """A sentence with the number of seeds that each arm solved."""
    counts = [sum(run.solved_generation is not None for run in each.runs) for each in results]
    if len(results) > MAX_NAMED:
        spread = " to ".join(map(str, sorted({min(counts), max(counts)})))
        return f"Each arm solved {spread} of {counted(len(results[0].runs), 'seed')}."
    parts = [f"{each.arm.name} solved {count}" for each, count in zip(results, counts, strict=True)]
    parts[0] += f" of {counted(len(results[0].runs), 'seed')}"
    return f"{'; '.join(parts)}."


def failures(results: Sequence[ArmResult]) -> list[str]:
    """A warning that runs have failed, if any have."""
    failing = [result for result in results if len(result.done) < len(result.runs)]
    if not failing:
        return []
    counts = [
        f"{len(each.runs) - len(each.done)} of {len(each.runs)} in {each.arm.name}"
        for each in failing[:MAX_NAMED]
    ]
    if len(failing) > MAX_NAMED:
        counts.append(f"some in {len(failing) - MAX_NAMED} more arms")
    cause = next(run.error for run in failing[0].runs if run.error)
    return [
        f"Some runs failed: {listed(counts)}. A failed run counts as the worst result, so what "
        f"follows may show the failures and not the settings. The first cause: {cause}"
    ]


def findings(analysis: Analysis, rerun: Rerun | None) -> list[str]:
    """What the main measure shows, how to settle what it leaves open, and the secondary hints.

    Without `rerun` no more seeds are suggested, as they would not help while runs fail.
    """
    lines = [_main_measure(analysis)]
    if not analysis.effects:
        lines.append("It cannot be compared, as no two arms both have it.")
    is_grid = len({each.factors[0] for each in analysis.effects}) > 1
    if is_grid:
        lines.append("Each factor is compared over all levels of the others.")
    for effect in analysis.effects:
        lines += _effect(effect)
    lines += _only_in_generations(analysis)
    lines += _interactions(analysis.interactions)
    lines += _cut_off(analysis)
    question = analysis.open_question
    if question and rerun:
        lines.append(_how_to_settle(question, rerun))
    return lines + _hints(analysis)


def _main_measure(analysis: Analysis) -> str:
    reasons = {
        Choice.UNLIKE_SOLVING: ", because solving cannot be compared between these arms",
        Choice.UNLIKE_BUDGETS: (
            ", because one arm's budget ends before another's typical run has solved. To compare "
            "the time to solve, give them all one budget with --set networks=N"
        ),
        Choice.NO_GOAL: ", because nothing counts as solving this game",
        Choice.NONE_SOLVED: ", because no run solved",
    }
    names = [*dict.fromkeys(each.measure.name for each in analysis.main)]
    return f"The main measure is {listed(names)}{reasons.get(analysis.choice, '')}."


def _effect(effect: Effect) -> list[str]:
    measure = effect.measure
    lines = [_established(measure, each) for each in effect.contrasts if each.established]
    same = [each for each in effect.contrasts if not each.lead.varies]
    undecided = [each for each in effect.contrasts if each.lead.varies and not each.established]
    baseline = effect.contrasts[0].baseline
    if same:
        levels = listed([baseline, *(each.level for each in same)])
        lines.append(f"In every seed, {levels} tie in {measure.title}.")
    if len(undecided) > MAX_HINTS:
        lines.append(
            f"No difference from {baseline} in {measure.title} is established for the other "
            f"{len(undecided)}; the table gives each."
        )
    else:
        lines += [_undecided(measure, each) for each in undecided]
    return lines


def _established(measure: Measure, contrast: Contrast) -> str:
    leader, other = _leader_first(contrast)
    claim = _claim(measure, contrast)
    sizes = _against(measure, leader.typical, other.typical)
    if measure.is_share:
        return f"{claim}: in {sizes}."
    percent = cells.chance_ahead(abs(contrast.lead.value))
    odds = f"a run of it beats a run of {other.name} {percent:.0f}% of the time"
    if measure.better is Better.LOWER:
        median_agrees = leader.typical < other.typical
    else:
        median_agrees = leader.typical > other.typical
    if median_agrees:
        return f"{claim}: its median is {sizes}, and {odds}."
    return f"{claim}: {odds}, although its median is {sizes}."


class _Side(NamedTuple):
    name: str
    typical: float


def _leader_first(contrast: Contrast) -> tuple[_Side, _Side]:
    ours = _Side(contrast.level, contrast.typical)
    theirs = _Side(contrast.baseline, contrast.typical_baseline)
    return (ours, theirs) if contrast.lead.value >= 0 else (theirs, ours)


def _claim(measure: Measure, contrast: Contrast) -> str:
    leader, other = _leader_first(contrast)
    where = f"On {measure.test}, " if measure.test else ""
    chance = cells.p_phrase(contrast.lead.p)
    return f"{where}{leader.name} {measure.ahead} than {other.name} ({chance})"


def _against(measure: Measure, ours: float, theirs: float) -> str:
    first = cells.amount(measure, ours)
    unit = "of its runs" if measure.is_share else measure.unit
    if unit and math.isfinite(ours):
        first += f" {unit.removesuffix('s') if first == '1' else unit}"
    return f"{first} against {cells.amount(measure, theirs)}"


def _undecided(measure: Measure, contrast: Contrast) -> str:
    sizes = _against(measure, contrast.typical, contrast.typical_baseline)
    typical = f"that is {sizes}" if measure.is_share else f"its median is {sizes}"
    if measure.watched and contrast.typical == contrast.typical_baseline == math.inf:
        typical = "in both, half of the runs or more never solved"
    return (
        f"{contrast.level} is not established to differ from {contrast.baseline} in "
        f"{measure.title} ({cells.p_phrase(contrast.lead.p)}): {typical}."
    )


def _only_in_generations(analysis: Analysis) -> list[str]:
    """An arm that plays more new networks in each generation can be sooner at no saving."""
    if analysis.measure is not GENERATIONS:
        return []
    in_networks = {
        contrast.level: contrast
        for effect in analysis.secondary
        for contrast in effect.contrasts
        if effect.measure is NETWORKS
    }
    lines = []
    for sooner in (each for effect in analysis.effects for each in effect.contrasts):
        cost = in_networks[sooner.level]
        agrees = cost.lead.low > 0 if sooner.lead.value > 0 else cost.lead.high < 0
        if sooner.established and not agrees:
            lines.append(
                f"The gap between {cost.level} and {cost.baseline} is not seen in networks played, "
                "which is what training costs: there the medians are "
                f"{cells.amount(NETWORKS, cost.typical)} and "
                f"{cells.amount(NETWORKS, cost.typical_baseline)}."
            )
    return lines


def _interactions(effects: Sequence[Effect]) -> list[str]:
    lines = []
    for effect in effects:
        lines += [_interaction(effect, each) for each in effect.interactions if each.established]
    if effects and not lines:
        return ["No factor's effect is established to depend on the level of another."]
    return lines


def _interaction(effect: Effect, found: Interaction) -> str:
    factor, other = effect.factors
    where = f" on {effect.measure.test}" if effect.measure.test else ""
    return (
        f"The effect of {factor}{where} depends on {other} ({cells.p_phrase(found.lead.p)}): "
        f"{found.before.level} beats {found.before.baseline} "
        f"{cells.chance_ahead(found.before.lead.value):.0f}% of the time with "
        f"{found.other_baseline}, and {cells.chance_ahead(found.after.lead.value):.0f}% with "
        f"{found.other_level}."
    )


def _cut_off(analysis: Analysis) -> list[str]:
    standings = analysis.main[0]
    if not standings.past_cut_off:
        return []
    later = counted(standings.past_cut_off, "run")
    return [
        f"Runs are compared up to {standings.cut_off:,.0f} {standings.measure.unit}, the smallest "
        f"budget that left a run unsolved. So the comparison takes {later} that solved later as "
        "unsolved."
    ]


def _how_to_settle(question: OpenQuestion, rerun: Rerun) -> str:
    contrast = question.contrast
    leader, other = _leader_first(contrast)
    where = f" on {question.measure.test}" if question.measure.test else ""
    if question.seeds <= MOST_SEEDS:
        seeds = _round_up(max(question.seeds, 1.5 * contrast.lead.seeds))
        return (
            f"If the lead of {leader.name} over {other.name}{where} is as large as it seems, "
            f"about {seeds:,} seeds would settle it: {rerun(seeds)}"
        )
    seeds = _round_up(4 * contrast.lead.seeds)
    return (
        f"A gap as small as that between {leader.name} and {other.name}{where} would take over "
        f"{MOST_SEEDS:,} seeds to settle. "
        f"With {seeds:,}, one half the size could be ruled out: {rerun(seeds)}"
    )


def _round_up(seeds: float) -> int:
    step = next(step for most, step in _ROUNDING if seeds <= most)
    return step * math.ceil(seeds / step)


def _hints(analysis: Analysis) -> list[str]:
    hints = _distinct_hints(analysis)[:MAX_HINTS]
    if not hints:
        return []
    claims = [_claim(measure, contrast) for measure, contrast in hints]
    first, _ = hints[0]
    return [
        f"Secondary measures are only hints. They suggest that {listed(claims)}. To test one, run "
        f"new seeds with it as the main measure, as in --measure {first.key}."
    ]


def _distinct_hints(analysis: Analysis) -> list[tuple[Measure, Contrast]]:
    """For each pair of levels, at most one about training and one about the champions.

    Sooner, oftener and fitter all go together, so one of them adds nothing to another.
    """
    said = {
        (each.level, each.baseline, effect.measure.is_of_training)
        for effect in analysis.effects
        for each in effect.contrasts
        if each.established
    }
    hints = []
    for measure, contrast in analysis.hints:
        topic = (contrast.level, contrast.baseline, measure.is_of_training)
        is_unfair_clock = measure is GENERATIONS and analysis.measure is NETWORKS
        if topic not in said and not is_unfair_clock:
            said.add(topic)
            hints.append((measure, contrast))
    return hints
