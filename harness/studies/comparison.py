"""`compare`: unlike players, trained or not, scored on the same unseen trials."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from pydantic import Field

from harness.champion import Champion
from harness.display.table import Table, number
from harness.errors import InputError, unknown
from harness.evaluation import STANDARD_EPISODES, apply_options, evaluate
from harness.experiments.loading import SCENARIOS, find_yaml, load_experiment
from harness.files.reading import read_yaml
from harness.files.schema import Settings, validate
from harness.games.base import Game
from harness.runs.folder import read_run
from harness.runs.places import open_champion
from harness.studies.batch import Progress
from harness.studies.design import MAX_ARMS, ArmEntry, experiment_path, require_comparable
from harness.studies.study import Arm, ArmRecord, Study, conduct

COMPARISONS = SCENARIOS / "comparisons"


class Contestant(ArmEntry):
    experiment: str
    seeds: int = 5


class Condition(Settings):
    episodes: int = Field(STANDARD_EPISODES, ge=1)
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
    arms = []
    for entry in plan.arms:
        layer = entry.layer() | ({} if generations is None else {"generations": generations})
        loaded = load_experiment(
            experiment_path(entry.experiment, path.parent), (layer, path.parent)
        )
        arms.append(Arm(entry.label(), loaded, entry.seeds if seeds is None else seeds, proofs=0))
    require_comparable(arms)
    rows = _baseline_rows(arms[0].experiment.game, plan.conditions)  # also checks the conditions

    with conduct("comparison", path.stem, arms, out, jobs, progress) as (folder, record):
        rows += [_arm_row(folder, arm, plan.conditions) for arm in record.arms]
        record.conclusions["arms"] = rows
        record.tables.append(_table(plan, rows))

        from harness.display.figures import save_figures
        from harness.display.study_figures import arm_figures

        save_figures(arm_figures(folder, record, same_fitness=False), folder)
    return Study(folder, record)


def _measure(champion: Champion, condition: Condition) -> dict[str, float]:
    summary = evaluate(champion, episodes=condition.episodes, settings=condition.settings).summary
    for measure in condition.columns.keys() - summary.keys():
        raise InputError(f"columns: {unknown('measure', measure, summary)}")
    return {heading: summary[measure] for measure, heading in condition.columns.items()}


def _baseline_rows(game: Game, conditions: Sequence[Condition]) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for condition in conditions:
        for baseline in apply_options(game, condition.settings, {})[0].baselines():
            row = rows.setdefault(baseline.name, {"name": baseline.name, "scores": {}, "notes": {}})
            for heading, value in _measure(
                Champion(baseline.game, baseline.policy), condition
            ).items():
                row["scores"][heading], row["notes"][heading] = [value], baseline.note
    return list(rows.values())


def _arm_row(folder: Path, arm: ArmRecord, conditions: Sequence[Condition]) -> dict[str, Any]:
    done = [finding for finding in arm.findings if not finding.error]
    runs = [arm.run_folder(folder, finding.seed) for finding in done]
    scores: dict[str, list[float]] = {}
    for champion in map(open_champion, runs):
        for condition in conditions:
            for heading, value in _measure(champion, condition).items():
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


def _table(plan: ComparisonFile, rows: Sequence[Mapping[str, Any]]) -> Table:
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
    return Table(plan.title, header, lines, [note, *plan.notes])


def _spread(values: Sequence[float]) -> str:
    if not values:
        return "n/a"
    middle, low, high = map(number, (median(values), min(values), max(values)))
    return middle if low == high else f"{middle} ({low} to {high})"
