"""A study whose runs have all been tried, and those runs as the rows of runs.csv."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.core.game import Summary
from harness.studies.design import Arm, Design
from harness.studies.findings import Finding
from harness.studies.record import StudyRecord
from harness.studies.testing import Test, names_of, on_own_game


@dataclass(frozen=True)
class ArmResult:
    """An arm with its runs and their folders, a seed at a time."""

    arm: Arm
    runs: Sequence[Finding]
    folders: Sequence[Path]
    tests: Sequence[Test]  # the design's on this arm's game, and then the study's earlier ones

    @property
    def done(self) -> list[tuple[Finding, Path]]:
        """The runs that did not fail, each with its folder."""
        pairs = zip(self.runs, self.folders, strict=True)
        return [(run, folder) for run, folder in pairs if not run.error]

    @property
    def solved(self) -> int:
        return sum(run.solved_generation is not None for run in self.runs)

    @property
    def own_test(self) -> Test:
        """The first test, but in the world that it trained in."""
        return on_own_game(self.tests[0], self.arm.experiment.game)


@dataclass(frozen=True)
class BaselineResult:
    """One player's summary of each test, and the game's note on how it played each."""

    name: str
    game: str
    summaries: Sequence[Summary]
    notes: Sequence[str]


@dataclass(frozen=True)
class Study:
    """A design whose runs have all been tried."""

    design: Design
    folder: Path
    record: StudyRecord
    results: Sequence[ArmResult]
    baselines: Sequence[BaselineResult]
    copied: Mapping[str, Path]  # the arms that were not trained just now, with where they are from

    @property
    def test_names(self) -> list[str]:
        return names_of(self.record.tests, self.results[0].tests)

    @property
    def games(self) -> dict[str, list[ArmResult]]:
        """Each game's results."""
        return {
            game: [result for result in self.results if result.arm.game == game]
            for game in self.design.games
        }


def tidy_rows(study: Study) -> list[dict[str, object]]:
    """A row a run: its arm, the settings that vary, and what was measured."""
    varying = study.record.varying_settings
    varying.pop("generations", None)  # it is planned_generations
    names = study.test_names
    has_own_games = any(result.own_test != result.tests[0] for result in study.results)
    rows = []
    for index, result in enumerate(study.results):
        arm = {"arm": result.arm.name, "game": result.arm.game}
        settings = {key: values[index] for key, values in varying.items()}
        for run, folder in zip(result.runs, result.folders, strict=True):
            # With no clock time, equal studies give equal bytes.
            row = arm | settings | run.model_dump(mode="json", exclude={"scores", "cpu_seconds"})
            row |= _score_columns(run, result.tests, names)
            if has_own_games:
                row["own_game_mean_score"] = run.on(result.own_test).summary.get("mean_score")
            row["folder"] = folder.relative_to(study.folder).as_posix()
            rows.append(row)
    # A failed run has no scores, but it needs their columns.
    fullest = max(rows, key=len)
    columns = list(fullest)
    columns += sorted({key for row in rows for key in row} - set(columns))
    return [{key: row.get(key) for key in columns} for row in rows]


def _score_columns(run: Finding, tests: Sequence[Test], names: Sequence[str]) -> dict[str, object]:
    first, *others = tests
    score = run.on(first)
    columns: dict[str, object] = {"test": json.dumps(first)}
    columns |= score.model_dump(exclude={"test", "summary"})
    columns |= {f"unseen_{key}": value for key, value in score.summary.items()}
    for name, test in zip(names[1:], others, strict=True):
        columns |= {f"{key} on {name}": value for key, value in run.on(test).summary.items()}
    return columns
