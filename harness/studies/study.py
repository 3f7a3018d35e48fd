"""Runs a design in its folder, and gives its results as rows."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from harness.config.identity import identity
from harness.core.proof import Progress
from harness.errors import InputError, require_between, require_unchanged
from harness.files.writing import owning, write_csv
from harness.runs.formats import STUDY
from harness.runs.locations import RUNS, new_folder, slug
from harness.studies.batch import attempt, run_all, runner
from harness.studies.checking import check_before_concluding, check_before_going_on
from harness.studies.design import MAX_RUNS, Arm, Design
from harness.studies.findings import Finding
from harness.studies.jobs import Job, Runner
from harness.studies.record import ArmRecord, StudyRecord, change_between, read_study
from harness.studies.testing import Test, names_of, on_own_game
from harness.training.building import prepared


@dataclass(frozen=True)
class ArmResult:
    """An arm with its runs and their folders, a seed at a time."""

    arm: Arm
    runs: Sequence[Finding]
    folders: Sequence[Path]

    @property
    def done(self) -> list[tuple[Finding, Path]]:
        """The runs that did not fail, each with its folder."""
        pairs = zip(self.runs, self.folders, strict=True)
        return [(run, folder) for run, folder in pairs if not run.error]


@dataclass(frozen=True)
class Study:
    """A design whose runs have all been tried."""

    design: Design
    folder: Path
    record: StudyRecord
    results: Sequence[ArmResult]
    extras: Sequence[Any]  # what the design's gave


@contextmanager
def run_study(
    design: Design,
    out: str | Path | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Iterator[Study]:
    """Runs whatever is unfinished. The caller adds its conclusions while the folder is locked."""
    is_new = not (out and STUDY.is_in(Path(out)))
    if is_new and design.refusals:
        raise InputError(design.refusals[0])
    require_between("the number of runs", sum(len(arm.seeds) for arm in design.arms), 1, MAX_RUNS)
    arms = [replace(arm, experiment=prepared(arm.experiment.portable())) for arm in design.arms]
    arm_records = [_arm_record(number, arm) for number, arm in enumerate(arms, 1)]
    record = StudyRecord(kind=design.kind, title=design.title, arms=arm_records)
    with runner(jobs, scheduler) as how:
        folder = Path(out) if out else _default_folder(record)
        with owning(folder, STUDY.name):
            concluded = _open(folder, record, design.tests)
            jobs_by_arm = [
                _jobs(arm, stored, folder, record.tests, design.full)
                for arm, stored in zip(arms, record.arms, strict=True)
            ]
            check_before_going_on(jobs_by_arm, concluded, how)
            results, extras = _run(design, arms, jobs_by_arm, record, how, progress)
            check_before_concluding(jobs_by_arm, how)
            study = Study(design, folder, record, results, extras)
            rows = tidy_rows(study)
            write_csv(folder / "runs.csv", [rows[0].keys(), *(row.values() for row in rows)])
            yield study
            record.save(folder)


def _run(
    design: Design,
    arms: Sequence[Arm],
    jobs_by_arm: Sequence[Sequence[Job]],
    record: StudyRecord,
    how: Runner,
    progress: Progress | None,
) -> tuple[list[ArmResult], list[Any]]:
    """Does all the work in one batch, and gives the record its findings.

    Returns each arm's result, and what each of the design's extras gave.
    """
    work: list[Callable[[], Any]] = [partial(how.local.call, each) for each in design.extras]
    work += [partial(attempt, job, how) for job in chain(*jobs_by_arm)]
    answers = iter(run_all(work, how, progress))
    extras = list(islice(answers, len(design.extras)))
    results = []
    for arm, stored, jobs in zip(arms, record.arms, jobs_by_arm, strict=True):
        stored.findings.extend(islice(answers, len(jobs)))
        results.append(ArmResult(arm, stored.findings, [job.folder for job in jobs]))
    return results, extras


def _open(folder: Path, record: StudyRecord, tests: Sequence[Test]) -> set[Path]:
    """Starts the folder or checks it, and gives the record these tests and all earlier ones.

    Earlier findings stay on the disk until there are new ones. It returns their runs' folders.
    """
    concluded: set[Path] = set()
    if STUDY.is_in(folder):
        before = read_study(folder)
        require_unchanged(folder, change_between(before, record))
        tests = [*tests, *before.tests]
        for arm in before.arms:
            concluded |= {arm.run_folder(folder, run.seed) for run in arm.findings if not run.error}
    else:
        record.save(folder)
    for test in tests:
        if test not in record.tests:
            record.tests.append(test)
    return concluded


def _jobs(
    arm: Arm, stored: ArmRecord, folder: Path, tests: Sequence[Test], full: bool
) -> list[Job]:
    tests = [*tests, on_own_game(tests[0], arm.experiment.game)]
    proved = arm.seeds[: arm.proofs]
    return [
        Job(
            arm.experiment.planned(seed=seed),
            stored.run_folder(folder, seed),
            tests,
            prove=seed in proved,
            full=full,
        )
        for seed in arm.seeds
    ]


def _arm_record(number: int, arm: Arm) -> ArmRecord:
    return ArmRecord(
        name=arm.name,
        folder=slug(f"{number}-{arm.name}"),
        seeds=len(arm.seeds),
        first_seed=arm.seeds.start,
        generations=arm.experiment.plan.generations,
        settings=identity(arm.experiment.planned(seed=None)),
    )


def _default_folder(record: StudyRecord) -> Path:
    """A new folder, unless this very study was left unfinished."""
    plan = record.model_dump(exclude={"tests", "figures"})
    digest = hashlib.sha256(json.dumps(plan).encode()).hexdigest()
    name = f"{slug(record.title)[:40]}-{digest[:6]}"
    for folder in sorted(RUNS.glob(f"{slug(name)}*")):
        if STUDY.is_in(folder) and not read_study(folder).is_finished:
            return folder
    return new_folder(name)


def tidy_rows(study: Study) -> list[dict[str, object]]:
    """A row a run: its arm, the settings that vary, and what was measured."""
    varying = study.record.varying_settings
    varying.pop("generations", None)  # it is planned_generations
    rows = []
    for index, result in enumerate(study.results):
        settings = {key: values[index] for key, values in varying.items()}
        for run, folder in zip(result.runs, result.folders, strict=True):
            row = {"arm": result.arm.name, **settings}
            row |= run.model_dump(mode="json", exclude={"scores"})
            row |= _score_columns(study, result.arm, run)
            row["folder"] = folder.relative_to(study.folder).as_posix()
            rows.append(row)
    # A failed run has no scores, but it needs their columns.
    fullest = max(rows, key=len)
    columns = list(fullest)
    columns += sorted({key for row in rows for key in row} - set(columns))
    return [{key: row.get(key) for key in columns} for row in rows]


def _score_columns(study: Study, arm: Arm, run: Finding) -> dict[str, object]:
    first, *others = study.record.tests
    score = run.on(first)
    columns: dict[str, object] = {"test": json.dumps(first)}
    columns |= score.model_dump(exclude={"test", "summary"})
    columns |= {f"unseen_{key}": value for key, value in score.summary.items()}
    games = [each.experiment.game for each in study.design.arms]
    if any(on_own_game(first, game) != first for game in games):
        own = run.on(on_own_game(first, arm.experiment.game))
        columns["own_game_mean_score"] = own.summary.get("mean_score")
    for name, test in zip(names_of(study.record.tests)[1:], others, strict=True):
        columns |= {f"{key} on {name}": value for key, value in run.on(test).summary.items()}
    return columns
