"""Unlike players, trained or not, scored on the same unseen scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.config.idle import idle_settings, self_defeating_settings
from harness.config.layers import Layer, find_experiment, find_yaml
from harness.config.loading import load_experiment
from harness.config.shipped import COMPARISONS
from harness.core.extras import HasBaselines
from harness.core.game import Game
from harness.core.holdout import DEFAULT_LENGTH, MAX_EPISODES, STANDARD_EPISODES
from harness.errors import InputError, unknown
from harness.files.reading import printable, read_yaml
from harness.runs.info import read_run
from harness.schema import Settings, validate
from harness.studies.design import (
    MAX_ARMS,
    Arm,
    ArmEntry,
    Design,
    Grid,
    Seeds,
    ending_by_budget,
    require_comparable,
    require_distinct,
    seed_range,
)
from harness.studies.measures import UNSEEN_SCORE, Measure, require_usable, summary_measure
from harness.studies.study import ArmResult
from harness.studies.testing import Test, blank_summary, holdout_of, new_test


class SeededArmEntry(ArmEntry):
    """An arm of a comparison, which has its own experiment and seeds."""

    experiment: str
    seeds: int | str = 5


class Condition(Settings):
    """One test of a comparison, and the columns of the table that it fills."""

    episodes: int = Field(STANDARD_EPISODES, ge=1, le=MAX_EPISODES)
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    columns: dict[str, str] = Field(min_length=1)  # a heading for each key of the game's summary


class ComparisonFile(Settings):
    """The keys of a comparison's YAML file."""

    title: str
    arms: list[SeededArmEntry] = Field(min_length=1, max_length=MAX_ARMS)
    conditions: list[Condition] = Field(min_length=1, max_length=MAX_ARMS)
    measure: str | None = None
    notes: list[str] = Field(default_factory=list)


class Column(NamedTuple):
    """One figure from one test."""

    heading: str
    test: Test
    key: str  # in the game's summary

    def measure(self, game: Game) -> Measure:
        measure = summary_measure(self.key, self.test, "", game)
        verb = "scores higher" if measure.key == UNSEEN_SCORE else "is higher"
        return replace(measure, name=self.heading, ahead=f"{verb} on {self.heading}")


class ComparisonPlan(NamedTuple):
    """A comparison's design, with what its table needs."""

    design: Design
    file: ComparisonFile
    columns: Sequence[Column]

    @property
    def measures(self) -> list[Measure]:
        game = self.design.arms[0].experiment.game
        return [column.measure(game) for column in self.columns]


@dataclass(frozen=True)
class Scores:
    """An arm's under each heading, for the seeds that did not fail. A baseline has no runs."""

    name: str
    scores: dict[str, list[float]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    runs: int = 0
    failed: int = 0
    budget: int = 0
    frames: Sequence[int] = ()
    cpu_seconds: Sequence[float] = ()


def design_comparison(
    name: str | Path, seeds: Seeds | None, generations: int | None, measure: str | None
) -> ComparisonPlan:
    """Reads a comparison's file. The other arguments replace what it says, if they are given."""
    path = find_yaml(name, "comparison", COMPARISONS)
    file = validate(ComparisonFile, read_yaml(path), path)
    arms = [_arm(entry, path.parent, seeds, generations) for entry in file.arms]
    require_comparable(arms)
    arms = ending_by_budget(arms)
    game = arms[0].experiment.game
    by_condition = [_columns(condition, game) for condition in file.conditions]
    columns = list(chain(*by_condition))
    require_distinct([column.heading for column in columns], "columns")

    measures = [column.measure(game) for column in columns]
    measure = measure or file.measure or measures[0].key
    measure = UNSEEN_SCORE if measure == "mean_score" else measure
    require_usable(measure, measures, arms)
    refusals = [problem for arm in arms for problem in self_defeating_settings(arm.experiment)]
    refusals += [problem for arm in arms for problem in idle_settings(arm.experiment).values()]
    design = Design(
        kind="comparison",
        title=printable(path.stem),
        arms=arms,
        tests=[new_test(game, {}), *(column.test for column in columns)],
        grid=Grid.of(arms),
        measure=measure,
        paired=False,  # a seed means nothing in common to unlike learners
        full=True,  # the table gives what training cost
        refusals=refusals,
        extras=[partial(_score_baselines, each, game) for each in by_condition],
    )
    return ComparisonPlan(design, file, columns)


def _arm(entry: SeededArmEntry, folder: Path, seeds: Seeds | None, generations: int | None) -> Arm:
    options = entry.options()
    if generations is not None:
        options["generations"] = generations
    file = find_experiment(entry.experiment, folder)
    experiment = load_experiment(file, Layer(options, folder=folder))
    return Arm(entry.label(), experiment, seed_range(entry.seeds if seeds is None else seeds))


def _columns(condition: Condition, game: Game) -> list[Column]:
    test = new_test(game, condition.settings, condition.episodes, DEFAULT_LENGTH)
    reported = blank_summary(test, game)
    for key in condition.columns:
        if key not in reported:
            raise InputError(f"columns: {unknown('measure', key, reported)}")
    return [Column(heading, test, key) for key, heading in condition.columns.items()]


def _score_baselines(columns: Sequence[Column], game: Game) -> list[Scores]:
    """The untrained players' rows, for the columns of one test."""
    holdout = holdout_of(columns[0].test, game)
    if not isinstance(holdout.game, HasBaselines):
        return []
    rows = []
    for baseline in holdout.game.baselines():
        summary = replace(holdout, game=baseline.game).summary(baseline.policy)
        scores = {column.heading: [summary[column.key]] for column in columns}
        rows.append(Scores(baseline.name, scores, dict.fromkeys(scores, baseline.note)))
    return rows


def baseline_scores(by_condition: Sequence[Sequence[Scores]]) -> list[Scores]:
    """Joins each untrained player's scores under the several conditions into one row."""
    rows: dict[str, Scores] = {}
    for each in chain(*by_condition):
        row = rows.setdefault(each.name, Scores(each.name))
        row.scores.update(each.scores)
        row.notes.update(each.notes)
    return list(rows.values())


def arm_scores(result: ArmResult, columns: Sequence[Column]) -> Scores:
    """A trained player's row."""
    runs = [run for run, _ in result.done]
    return Scores(
        name=result.arm.name,
        scores={
            each.heading: [run.on(each.test).summary[each.key] for run in runs] for each in columns
        },
        runs=len(result.runs),
        failed=len(result.runs) - len(runs),
        budget=result.arm.experiment.plan.generations,
        frames=[run.frames or 0 for run in runs],
        cpu_seconds=[read_run(folder).cpu_seconds for _, folder in result.done],
    )
