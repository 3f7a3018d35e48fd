"""Runs a design in its folder."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from harness.config.recording import identity
from harness.core.proof import Progress
from harness.errors import InputError, require_between, require_unchanged
from harness.files.writing import owning, write_csv, write_file
from harness.machine import source_digest
from harness.runs.derived import remove_derived
from harness.runs.formats import STUDY
from harness.runs.locations import RUNS, new_folder, slug
from harness.studies.batch import attempt, open_runner, run_all
from harness.studies.checking import check_before_concluding, check_before_going_on
from harness.studies.design import MAX_RUNS, Arm, Design
from harness.studies.jobs import Job
from harness.studies.measures import summary_keys
from harness.studies.record import ArmRecord, StudyRecord, change_between, read_study
from harness.studies.results import ArmResult, BaselineResult, Study, tidy_rows
from harness.studies.reuse import copy_known_runs
from harness.studies.study_file import study_files
from harness.studies.testing import Test, on_own_game
from harness.training.building import prepared


@contextmanager
def run_study(
    design: Design,
    out: str | Path | None,
    at_once: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Iterator[Study]:
    """Runs whatever is unfinished. The caller adds its conclusions while the folder is locked."""
    is_new = not (out and STUDY.is_in(Path(out)))
    if is_new and design.refusals:
        raise InputError(design.refusals[0])
    require_between("the number of runs", sum(len(arm.seeds) for arm in design.arms), 1, MAX_RUNS)
    arms = [replace(arm, experiment=prepared(arm.experiment.portable())) for arm in design.arms]
    design = replace(design, arms=arms)
    record = _new_record(design)
    with open_runner(at_once, scheduler) as runner:
        folder = Path(out) if out else _default_folder(record)
        with owning(folder, STUDY.name):
            before = _open(folder, record)
            tests = _all_tests(design, before, record)
            jobs_by_arm = [
                _jobs(design, arm, stored, folder, tests[arm.game])
                for arm, stored in zip(arms, record.arms, strict=True)
            ]
            check_before_going_on(jobs_by_arm, _concluded(before, folder), runner)
            copied = copy_known_runs(record, jobs_by_arm, runner)
            work = [partial(attempt, job, runner) for job in chain(*jobs_by_arm)]
            findings = iter(run_all(work, runner, progress))
            check_before_concluding(jobs_by_arm, runner)
            results = []
            for arm, stored, own in zip(arms, record.arms, jobs_by_arm, strict=True):
                stored.findings.extend(islice(findings, len(own)))
                folders = [job.folder for job in own]
                results.append(ArmResult(arm, stored.findings, folders, tests[arm.game]))
            baselines: Sequence[BaselineResult] = ()
            if design.baselines:
                from harness.optional.baselines.untrained import score_baselines

                baselines = score_baselines(design, tests, runner)
            study = Study(design, folder, record, results, baselines, copied)
            remove_derived(folder, before.figures)
            _write_files(study)
            yield study
            record.save(folder)


def _new_record(design: Design) -> StudyRecord:
    arms = []
    for number, arm in enumerate(design.arms, 1):
        game = arm.game if len(design.games) > 1 else ""
        stored = ArmRecord(
            name=arm.name,
            game=game,
            folder=slug(f"{number} {game} {arm.name}"),
            seeds=len(arm.seeds),
            first_seed=arm.seeds.start,
            generations=arm.experiment.plan.generations,
            settings=identity(arm.experiment.planned(seed=None)),
        )
        arms.append(stored)
    return StudyRecord(
        kind=design.kind, title=design.name, arms=arms, full=design.full, source=source_digest()
    )


def _default_folder(record: StudyRecord) -> Path:
    """A new folder, unless this very study was left unfinished."""
    plan = record.model_dump(include={"kind", "title", "arms"})
    digest = hashlib.sha256(json.dumps(plan).encode()).hexdigest()
    name = f"{slug(record.title)[:40]}-{digest[:6]}"
    for folder in sorted(RUNS.glob(f"{slug(name)}*")):
        if STUDY.is_in(folder) and not read_study(folder).is_finished:
            return folder
    return new_folder(name)


def _open(folder: Path, record: StudyRecord) -> StudyRecord:
    """Starts the folder or checks it, and returns the record that is on the disk.

    That one, with any earlier findings, stays there until there are new ones.
    """
    if not STUDY.is_in(folder):
        record.save(folder)
        return record
    before = read_study(folder)
    require_unchanged(folder, change_between(before, record))
    if (before.source, before.full) != (record.source, record.full):
        record.source = ""  # its runs are of two kinds, so no other study may copy them
    return before


def _concluded(record: StudyRecord, folder: Path) -> set[Path]:
    """The runs that its answer rests on."""
    return {
        arm.run_folder(folder, run.seed)
        for arm in record.arms
        for run in arm.findings
        if not run.error
    }


def _all_tests(
    design: Design, before: StudyRecord, record: StudyRecord
) -> Mapping[str, list[Test]]:
    """Each game's tests: those of the design, and then any earlier ones. It records them all."""
    played: list[dict[str, Test]] = []
    for changes in [*design.tests, *before.tests]:
        on_each_game = design.on_each_game(changes)
        if on_each_game not in played:
            played.append(on_each_game)
            record.tests.append(dict(changes))
    return {game: [test[game] for test in played] for game in design.games}


def _jobs(
    design: Design, arm: Arm, stored: ArmRecord, folder: Path, tests: Sequence[Test]
) -> list[Job]:
    tests = [*tests, on_own_game(tests[0], arm.experiment.game)]
    proved = arm.seeds[: arm.proofs]
    return [
        Job(
            arm.experiment.planned(seed=seed),
            stored.run_folder(folder, seed),
            tests,
            keys=summary_keys(design),
            prove=seed in proved,
            full=design.full,
        )
        for seed in arm.seeds
    ]


def _write_files(study: Study) -> None:
    """Writes runs.csv, and the files that repeat the study."""
    rows = tidy_rows(study)
    write_csv(study.folder / "runs.csv", [rows[0].keys(), *(row.values() for row in rows)])
    for name, content in study_files(
        study.design, [arm.folder for arm in study.record.arms]
    ).items():
        write_file(study.folder / name, content)
