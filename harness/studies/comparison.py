"""`compare`: unlike players, trained or not, scored on the same unseen trials."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from pydantic import Field

from harness.display.table import Table, number
from harness.errors import InputError, unknown
from harness.evaluation import MAX_EPISODES, apply_options
from harness.experiments.loading import SCENARIOS, find_yaml, load_experiment
from harness.files.reading import printable, read_yaml
from harness.files.schema import Settings, validate
from harness.games.base import Game
from harness.games.proof import Progress
from harness.games.trial import STANDARD_EPISODES, Trial
from harness.runs.folder import read_run
from harness.studies.design import (
    MAX_ARMS,
    ArmEntry,
    experiment_path,
    require_comparable,
    standard_trials,
)
from harness.studies.study import Arm, ArmRecord, Study, conduct
from harness.studies.summary_tables import describe

COMPARISONS = SCENARIOS / "comparisons"


class Contestant(ArmEntry):
    experiment: str
    seeds: int = 5


class Condition(Settings):
    episodes: int = Field(STANDARD_EPISODES, ge=1, le=MAX_EPISODES)
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    columns: dict[str, str]  # a heading for each measure of the game's summary


class ComparisonFile(Settings):
    title: str
    arms: list[Contestant] = Field(min_length=1, max_length=MAX_ARMS)
    conditions: list[Condition] = Field(min_length=1, max_length=MAX_ARMS)
    notes: list[str] = Field(default_factory=list)


def compare(
    comparison: str | Path,
    *,
    seeds: int | None = None,
    generations: int | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Study:
    """`seeds` and `generations` replace every arm's own, for a quick look."""
    path = find_yaml(comparison, "comparison", COMPARISONS)
    plan = validate(ComparisonFile, read_yaml(path), path)
    loaded = []
    for entry in plan.arms:
        layer = entry.layer() | ({} if generations is None else {"generations": generations})
        source = experiment_path(entry.experiment, path.parent)
        loaded.append((entry.label(), load_experiment(source, (layer, path.parent))))
    require_comparable(loaded)
    common, arms = loaded[0][1].game, []
    rows = _baseline_rows(common, plan.conditions)  # also checks the conditions
    for entry, (name, experiment) in zip(plan.arms, loaded, strict=True):
        game = experiment.game.changed(common.world)
        trials = standard_trials(game, common)
        trials |= {f"condition {at}": _trial(game, each) for at, each in enumerate(plan.conditions)}
        arms.append(Arm(name, experiment, entry.seeds if seeds is None else seeds, trials, 0))

    with conduct("comparison", printable(path.stem), arms, out, jobs, progress) as (folder, record):
        rows += [_arm_row(folder, arm, plan.conditions) for arm in record.arms]
        record.conclusions["arms"] = rows
        record.tables.append(_table(plan, rows, common))

        from harness.display.figures import save_figures
        from harness.display.study_figures import arm_figures

        save_figures(arm_figures(folder, record, same_fitness=False), folder)
    return Study(folder, record)


def _trial(game: Game, condition: Condition) -> Trial:
    return Trial(*apply_options(game, condition.settings, {}), condition.episodes)


def _columns(summary: Mapping[str, float], condition: Condition) -> dict[str, float]:
    for measure in condition.columns.keys() - summary.keys():
        raise InputError(f"columns: {unknown('measure', measure, summary)}")
    return {heading: summary[measure] for measure, heading in condition.columns.items()}


def _baseline_rows(game: Game, conditions: Sequence[Condition]) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for condition in conditions:
        for baseline in apply_options(game, condition.settings, {})[0].baselines():
            row = rows.setdefault(baseline.name, {"name": baseline.name, "scores": {}, "notes": {}})
            summary = _trial(baseline.game, condition).summary(baseline.policy)
            for heading, value in _columns(summary, condition).items():
                row["scores"][heading], row["notes"][heading] = [value], baseline.note
    return list(rows.values())


def _arm_row(folder: Path, arm: ArmRecord, conditions: Sequence[Condition]) -> dict[str, Any]:
    done = [finding for finding in arm.findings if not finding.error]
    runs = [arm.run_folder(folder, finding.seed) for finding in done]
    scores: dict[str, list[float]] = {}
    for finding in done:
        for at, condition in enumerate(conditions):
            for heading, value in _columns(finding.others[f"condition {at}"], condition).items():
                scores.setdefault(heading, []).append(value)
    return {
        "name": arm.name,
        "runs": arm.seeds,
        "failed": arm.seeds - len(done),
        "budget": arm.generations,
        "scores": scores,
        "frames": [finding.frames for finding in done],
        "cpu_seconds": [read_run(run).cpu_seconds for run in runs],
    }


def _table(plan: ComparisonFile, rows: Sequence[Mapping[str, Any]], common: Game) -> Table:
    headings = [heading for condition in plan.conditions for heading in condition.columns.values()]
    lines = []
    for row in rows:
        line = [row["name"]]
        for heading in headings:
            note = row.get("notes", {}).get(heading)
            line.append(_spread(row["scores"].get(heading, [])) + (f" ({note})" if note else ""))
        if "runs" in row:
            line += [f"{row['runs']}" + f" ({row['failed']} failed)" * bool(row["failed"])]
            line += [f"{row['budget']:,}"]
            line += [
                number(median(row[key]) if row[key] else None) for key in ("frames", "cpu_seconds")
            ]
        lines.append(line + [""] * (len(headings) + 5 - len(line)))
    header = ["Player", *headings, "Seeds", "Generations allowed", "Frames", "CPU-seconds"]
    note = "Figures are medians over seeds, with the lowest and highest in brackets."
    game = f"Unless a condition changes it, all play the same game: {describe(common.world)}."
    return Table(plan.title, header, lines, [note, game, *plan.notes])


def _spread(values: Sequence[float]) -> str:
    if not values:
        return "n/a"
    middle, low, high = map(number, (median(values), min(values), max(values)))
    return middle if low == high else f"{middle} ({low} to {high})"
