"""What a study ran: its title, a few lines for a terminal, and a paragraph for a paper."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from harness.config.experiment import Experiment
from harness.config.functions import Function
from harness.config.layers import FUNCTION_KEYS
from harness.config.recording import is_digest
from harness.config.shipped import STUDY_FILE
from harness.core.results import Stop
from harness.files.table import TextTable
from harness.runs.formats import read_run
from harness.studies.analysis import Analysis
from harness.studies.design import LISTED, Arm
from harness.studies.measures import SOLVE_RATE, can_solve, is_shared, score_unit
from harness.studies.permutation import SHUFFLES
from harness.studies.results import ArmResult, Study
from harness.views.text.solving import solving_phrase
from harness.views.text.words import abridged_list, counted, describe, listed, setting_text

MAX_NAMED = 3  # in a title
MAX_DESCRIBED = 5  # scenarios
_ENDINGS = {
    Stop.GENERATIONS: "at the budget",
    Stop.NETWORKS: "at the budget of networks",
    Stop.SETTLED: "on solving, as no later network could be fitter",
    Stop.CONVERGENCE: "once enough networks passed",
    Stop.PROOF: "at a proof",
    Stop.THRESHOLD: "at the fitness threshold",
    Stop.EXTINCTION: "by extinction",
    Stop.OBSERVER: "when told to",
}


def title(study: Study) -> str:
    """The user's own, or else one made of the factors and the games."""
    design = study.design
    if design.title:
        return design.title
    questions = [
        f"{baseline} against {abridged_list(others, 'arms', MAX_NAMED)}"
        for baseline, *others in design.factors.values()
    ]
    question = "; ".join(questions) or design.arms[0].name
    text = f"{question} on {abridged_list([*design.games], 'games', MAX_NAMED)}"
    # The names of files say nothing of what was in them.
    settings = _varying(study)
    if [*design.factors] == [LISTED] and 0 < len(settings) <= 2:
        text += f": {listed(settings)}"
    return text


def what_ran(study: Study) -> list[str]:
    """The seeds, the budget and the settings that differ."""
    design = study.design
    arms = design.arms
    where = f" on {listed([*design.games])}" if design.title else ""  # ours names the games
    ran = f"Each arm ran {_seeds(arms)}{where}, for at most {_budgets(arms)}."
    settings = _varying(study)
    if settings and not title(study).endswith(listed(settings)):
        ran += f" They differ in {abridged_list(settings, 'settings')}."
    elif design.factors and not settings:
        ran += " They have the same settings."
    lines = [ran]
    for folder in dict.fromkeys(study.copied.values()):
        names = [name for name, source in study.copied.items() if source == folder]
        lines.append(f"The runs of {abridged_list(names, 'arms')} were copied from {folder}.")
    return [*lines, *_notes(study)]


def _notes(study: Study) -> list[str]:
    """On what was chosen for the user."""
    return [*dict.fromkeys(note for arm in study.design.arms for note in arm.experiment.notes)]


def _varying(study: Study) -> list[str]:
    """The settings that differ, with their values if there are only one or two."""
    varying = study.record.varying_settings
    names = [*dict.fromkeys(_setting_name(key, varying) for key in varying)]
    if len(names) > 2:
        return names
    described = []
    for name in names:
        values = [value for value in varying.get(name, []) if value is not None]
        short = [float(f"{value:.4g}") if isinstance(value, float) else value for value in values]
        texts = [*dict.fromkeys(map(setting_text, short))]
        is_short = 1 < len(texts) <= 4 and not any(isinstance(value, list) for value in values)
        described.append(f"{name} ({', '.join(texts)})" if is_short else name)
    return described


def _setting_name(key: str, varying: Collection[str]) -> str:
    """A list goes by its name, and a function's parameters and code go with the function."""
    if is_digest(key):
        return next((name for name in FUNCTION_KEYS if f"{name}.function" in varying), "your code")
    group, _, rest = key.partition(".")
    return group if rest[:1].isdigit() or f"{group}.function" in varying else key


def _either(texts: Iterable[str]) -> str:
    """The different texts that the arms have, joined by "or"."""
    return listed([*dict.fromkeys(texts)], "or")


def _seeds(arms: Sequence[Arm]) -> str:
    return _either(
        f"{len(arm.seeds):,} seeds ({arm.seeds[0]} to {arm.seeds[-1]})"
        if len(arm.seeds) > 1
        else f"seed {arm.seeds[0]}"
        for arm in arms
    )


def _budgets(arms: Sequence[Arm]) -> str:
    def budget(experiment: Experiment) -> str:
        plan = experiment.plan
        generations = counted(plan.generations, "generation")
        if not plan.networks:
            return generations
        networks = counted(plan.networks, "network")
        return networks if plan.generations >= plan.networks else f"{generations} and {networks}"

    return _either(budget(arm.experiment) for arm in arms)


def methods(study: Study, analysis: Analysis | None) -> TextTable:
    """Paragraphs that can be pasted into a paper."""
    design = study.design
    names = [*dict.fromkeys(arm.name for arm in design.arms)]
    opening = (
        f"We ran {counted(len(names), 'arm')} ({abridged_list(names, 'arms', 12)}) on "
        f"{listed([*design.games])}, each with {_seeds(design.arms)}."
    )
    games = [_on_game(study, game, results) for game, results in study.games.items()]
    closing = f"The software was {_versions(study)}."
    if analysis:
        closing = f"{_inference(study, analysis)} {closing}"
    paragraphs = [opening, *games, closing]
    if len(games) == 1:
        paragraphs = [" ".join(paragraphs)]
    return TextTable("Methods", [], [], [*paragraphs, *_notes(study), *design.notes])


def _on_game(study: Study, game: str, results: Sequence[ArmResult]) -> str:
    arms = [result.arm for result in results]
    experiments = [arm.experiment for arm in arms]
    first = experiments[0]
    names = _either(repr(experiment.name) for experiment in experiments)
    sensors = [experiment.game.inputs.labels for experiment in experiments]
    sentences = [
        f"On {game}, runs had the settings of {names}, "
        f"and used {_either(map(_optimiser, experiments))} for at most {_budgets(arms)}.",
        f"Networks saw {_either(abridged_list(labels, 'inputs') for labels in sensors)}.",
        f"They trained on {_either(map(_scenarios, experiments))}.",
    ]
    functions = [_function(experiment.fitness) for experiment in experiments if experiment.fitness]
    if functions:
        sentences.append(f"Fitness was the function {_either(functions)}.")
    if can_solve(study.design):
        is_one_goal = is_shared(SOLVE_RATE, study.design)
        subject = "A run" if is_one_goal else f"The arms' goals differ; in {arms[0].name}, a run"
        phrase = solving_phrase(first.solving, first.game)
        sentences.append(f"{subject} {phrase}.")
    stops = Counter(run.stop for result in results for run, _ in result.done)
    endings = [f"{_ENDINGS[stop]} ({count:,})" for stop, count in stops.most_common() if stop]
    if endings:
        sentences.append(f"Runs ended {listed(endings, 'or')}.")
    tests = "; and with ".join(map(describe, results[0].tests))
    sentences.append(
        f"Each run's champion was then tested with {tests}. Scores are in {score_unit(first.game)}."
    )
    return " ".join(sentences)


def _optimiser(experiment: Experiment) -> str:
    ini = experiment.ini
    name = experiment.optimiser.title
    if not ini:
        return name
    keys = ("initial_connection", "num_hidden", "elitism")
    has_start = experiment.start is not None
    used = {key: ini[key] for key in keys if experiment.optimiser.uses_ini_key(key, has_start)}
    return f"{name} with a population of {experiment.pop_size:,} ({describe(used)})"


def _scenarios(experiment: Experiment) -> str:
    scenarios = experiment.scenarios
    given = [scenario.model_dump(mode="json", exclude_defaults=True) for scenario in scenarios]
    text = counted(len(scenarios), "fixed scenario" if experiment.is_fixed else "scenario")
    if not experiment.is_fixed:
        text += " with random draws"
    if any(given) and len(scenarios) <= MAX_DESCRIBED:
        text += f" ({'; '.join(dict.fromkeys(filter(None, map(describe, given))))})"
    return f"{text}, and any that defeated a network" if experiment.plan.counterexamples else text


def _function(function: Function) -> str:
    return (
        f"{function.name} ({describe(function.parameters)})"
        if function.parameters
        else function.name
    )


def _inference(study: Study, analysis: Analysis) -> str:
    measure = analysis.measure
    sentences = [f"The main measure was {measure.name}."]
    if not analysis.effects:
        return sentences[0]
    if measure.clock:
        sentences.append("Runs that never solved tied for last.")
    pooled = ["each game" if len(study.design.games) > 1 else ""]
    pooled.append("each level of the other factors" if len(study.design.factors) > 1 else "")
    within = f", within {listed([*filter(None, pooled)])} and then averaged" if any(pooled) else ""
    sentences.append(
        "The effect size was the probability that a run of one arm beats a run of the first, with "
        f"ties counting half{within}. Its two-sided p and its 95% interval came from one "
        f"permutation test on the ranks, with {SHUFFLES:,} permutations, in which runs were paired "
        "by seed where two arms had the same seeds."
    )
    count = sum(len(effect.parts) for effect in [*analysis.effects, *analysis.interactions])
    if count > 1:
        sentences.append(f"Both were corrected for {count} comparisons by Holm's method.")
    return " ".join(sentences)


def _versions(study: Study) -> str:
    used: dict[str, dict[str, None]] = {}
    for result in study.results:
        for _, folder in result.done:
            for name, versions in read_run(folder).versions.items():
                used.setdefault(name, {}).update(dict.fromkeys(versions.split(", ")))
    names = [f"{name} {listed([*versions], 'or')}" for name, versions in used.items()]
    return listed(names or ["not recorded, as no run finished"])


def settings_tables(study: Study) -> list[TextTable]:
    """Only the settings that differ between a game's arms. The longer side runs down the page."""
    varying = study.record.varying_settings
    if not varying:
        return []
    names = [arm.full_name for arm in study.record.arms]
    rows = [["Setting", *names]]
    for key, values in varying.items():
        rows.append(
            [key, *("not set" if value is None else setting_text(value) for value in values)]
        )
    if len(varying) < len(names):
        rows = [list(column) for column in zip(*rows, strict=True)]
        rows[0][0] = "Arm"
    header, *body = rows
    note = "All other settings are the same in the arms of a game. Each arm's folder has them all."
    return [TextTable("Settings that differ", header, body, [note])]


def runs_table(study: Study, best_runs: Sequence[Path | None]) -> TextTable:
    """Where each arm's runs are, with the one that has its best champion."""
    rows = [
        [arm.full_name, arm.folder, best.name if best else "none"]
        for arm, best in zip(study.record.arms, best_runs, strict=True)
    ]
    notes = [
        "An arm's folder has its settings, and a folder for each seed. Give one of those to "
        "'flappy-neat report' for that run's page, or the arm's to 'flappy-neat watch' to see its "
        "best champion.",
        f"To repeat the study, from inside a copy of its folder: flappy-neat ablate {STUDY_FILE}",
    ]
    return TextTable("Runs", ["Arm", "Folder", "Best champion"], rows, notes)
