"""Unlike players, trained or not, scored on the same unseen scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import Field

from harness.config.draft import SCENARIOS, find_yaml
from harness.config.loading import apply_options, load_experiment
from harness.core.extras import HasBaselines
from harness.core.game import Game, Summary
from harness.core.holdout import DEFAULT_LENGTH, MAX_EPISODES, STANDARD_EPISODES, Holdout
from harness.core.network import Network
from harness.errors import InputError, unknown
from harness.files.reading import printable, read_yaml
from harness.runs.folder import read_run
from harness.schema import Settings, validate
from harness.studies.design import (
    MAX_ARMS,
    Arm,
    ArmEntry,
    Design,
    Seeds,
    experiment_path,
    require_comparable,
    seed_range,
    standard_holdouts,
)
from harness.studies.statistics import Contrast, holm, unpaired_difference
from harness.studies.study import ArmResult

COMPARISONS = SCENARIOS / "comparisons"


class SeededArmEntry(ArmEntry):
    experiment: str
    seeds: int | str = 5


class Condition(Settings):
    episodes: int = Field(STANDARD_EPISODES, ge=1, le=MAX_EPISODES)
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    columns: dict[str, str]  # a heading for each measure of the game's summary

    def holdout(self, game: Game) -> Holdout:
        return Holdout(*apply_options(game, self.settings), self.episodes, length=DEFAULT_LENGTH)

    def pick(self, summary: Summary) -> dict[str, float]:
        for measure in self.columns.keys() - summary.keys():
            raise InputError(f"columns: {unknown('measure', measure, summary)}")
        return {heading: summary[measure] for measure, heading in self.columns.items()}


class ComparisonFile(Settings):
    title: str
    arms: list[SeededArmEntry] = Field(min_length=1, max_length=MAX_ARMS)
    conditions: list[Condition] = Field(min_length=1, max_length=MAX_ARMS)
    notes: list[str] = Field(default_factory=list)


@dataclass(frozen=True)
class Scores:
    """An arm's under each heading, seed by seed. A baseline has one, and no runs."""

    name: str
    scores: dict[str, list[float]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    runs: int = 0
    failed: int = 0
    budget: int = 0
    frames: Sequence[int] = ()
    cpu_seconds: Sequence[float] = ()


def design_comparison(
    name: str | Path, seeds: Seeds | None, generations: int | None
) -> tuple[Design, ComparisonFile]:
    path = find_yaml(name, "comparison", COMPARISONS)
    plan, loaded, arms = validate(ComparisonFile, read_yaml(path), path), [], []
    for entry in plan.arms:
        layer = entry.layer() | ({} if generations is None else {"generations": generations})
        source = experiment_path(entry.experiment, path.parent)
        loaded.append((entry.label(), load_experiment(source, (layer, path.parent))))
    require_comparable(loaded)
    for entry, (label, experiment) in zip(plan.arms, loaded, strict=True):
        game = experiment.game.changed(loaded[0][1].game.world)
        holdouts = standard_holdouts(game, game)
        holdouts |= {str(at): each.holdout(game) for at, each in enumerate(plan.conditions)}
        own_seeds = seed_range(entry.seeds if seeds is None else seeds)
        arms.append(Arm(label, experiment, own_seeds, holdouts, 0))
    game = loaded[0][1].game
    blank = Network.blank(len(game.sensors), len(game.output_names))
    for each in plan.conditions:  # a misspelt measure must not wait for the training
        each.pick(replace(each.holdout(game), episodes=1).summary(blank))
    baselines = [partial(_score_baselines, each.holdout(game), each) for each in plan.conditions]
    return Design("comparison", printable(path.stem), arms, baselines), plan


def _score_baselines(holdout: Holdout, condition: Condition) -> list[Scores]:
    rows = []
    for each in holdout.game.baselines() if isinstance(holdout.game, HasBaselines) else ():
        found = condition.pick(replace(holdout, game=each.game).summary(each.policy))
        scores = {heading: [value] for heading, value in found.items()}
        rows.append(Scores(each.name, scores, dict.fromkeys(scores, each.note)))
    return rows


def baseline_scores(by_condition: Sequence[Sequence[Scores]]) -> list[Scores]:
    rows: dict[str, Scores] = {}
    for each in chain(*by_condition):
        row = rows.setdefault(each.name, Scores(each.name))
        row.scores.update(each.scores)
        row.notes.update(each.notes)
    return list(rows.values())


def arm_scores(result: ArmResult, conditions: Sequence[Condition]) -> Scores:
    scores: dict[str, list[float]] = {}
    for run, _ in result.done:
        for at, condition in enumerate(conditions):
            for heading, value in condition.pick(run.others[str(at)]).items():
                scores.setdefault(heading, []).append(value)
    return Scores(
        name=result.arm.name,
        scores=scores,
        runs=len(result.runs),
        failed=len(result.runs) - len(result.done),
        budget=result.arm.experiment.plan.generations,
        frames=[run.frames or 0 for run, _ in result.done],
        cpu_seconds=[read_run(folder).cpu_seconds for _, folder in result.done],
    )


def contrasts(arms: Sequence[Scores]) -> dict[tuple[str, str], Contrast]:
    """For each later arm and heading, how it differs from the first arm."""
    first, *others = (arm for arm in arms if arm.runs)
    found = {
        (arm.name, heading): unpaired_difference(values, first.scores.get(heading, []))
        for arm in others
        for heading, values in arm.scores.items()
    }
    return holm({key: each for key, each in found.items() if each})
