"""Runs a design in its folder, and gives its results as rows."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from harness.config.building import prepared, user_code
from harness.core.proof import Progress
from harness.errors import InputError, require_between, require_unchanged
from harness.files.writing import owning, write_csv
from harness.runs.locations import RUNS, new_folder, slug
from harness.studies.batch import attempt, require_same_files, run_all, runner
from harness.studies.design import MAX_RUNS, Arm, Design
from harness.studies.findings import Finding
from harness.studies.jobs import Job
from harness.studies.record import FILE_NAME, ArmRecord, StudyRecord, change_between, read_study
from harness.studies.testing import Test, names_of, on_own_game


@dataclass(frozen=True)
class ArmResult:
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
    is_new = not (out and Path(out, FILE_NAME).is_file())
    if is_new and design.refusals:
        raise InputError(design.refusals[0])
    require_between("the number of runs", sum(len(arm.seeds) for arm in design.arms), 1, MAX_RUNS)
    arms = [replace(arm, experiment=prepared(arm.experiment.portable())) for arm in design.arms]
    arm_records = [_arm_record(number, arm) for number, arm in enumerate(arms, 1)]
    record = StudyRecord(kind=design.kind, title=design.title, arms=arm_records)
    with runner(jobs, scheduler) as how:
        folder = Path(out) if out else _default_folder(record)
        with owning(folder, FILE_NAME):
            _open(folder, record, design.tests)
            batches = [
                _jobs(arm, stored, folder, record.tests, design.full)
                for arm, stored in zip(arms, arm_records, strict=True)
            ]
            work: list[Callable[[], Any]] = [partial(how.call, each) for each in design.extras]
            for arm, batch in zip(arms, batches, strict=True):
                reads = user_code(arm.experiment).reads
                for job in batch:
                    require_same_files(job.folder, reads)
                    work.append(partial(attempt, job, how, reads))
            answers = iter(run_all(work, how, progress))
            extras = list(islice(answers, len(design.extras)))
            results = []
            for arm, stored, batch in zip(arms, record.arms, batches, strict=True):
                stored.findings.extend(islice(answers, len(batch)))
                results.append(ArmResult(arm, stored.findings, [job.folder for job in batch]))
            study = Study(design, folder, record, results, extras)
            rows = tidy_rows(study)
            write_csv(folder / "runs.csv", [rows[0].keys(), *(row.values() for row in rows)])
            yield study
            record.save(folder)


def _open(folder: Path, record: StudyRecord, tests: Sequence[Test]) -> None:
    """Starts the folder or checks it, and gives the record these tests and all earlier ones.

    Earlier findings stay on the disk until there are new ones.
    """
    if (folder / FILE_NAME).exists():
        before = read_study(folder)
        require_unchanged(folder, change_between(before, record))
        tests = [*tests, *before.tests]
    else:
        record.save(folder)
    for test in tests:
        if test not in record.tests:
            record.tests.append(test)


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
        settings=arm.experiment.planned(seed=None).identity(),
    )


def _default_folder(record: StudyRecord) -> Path:
    """A new folder, unless this very study was left unfinished."""
    plan = record.model_dump(exclude={"tests", "figures"})
    digest = hashlib.sha256(json.dumps(plan).encode()).hexdigest()
    name = f"{slug(record.title)[:40]}-{digest[:6]}"
    for folder in sorted(RUNS.glob(f"{slug(name)}*")):
        if (folder / FILE_NAME).is_file() and not read_study(folder).is_finished:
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
