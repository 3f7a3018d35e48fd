"""Copies an arm that another study under runs/ has run already, instead of training it again."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from harness.config.recording import experiment_files
from harness.errors import InputError, WriteError
from harness.machine import source_digest
from harness.runs.derived import remove_derived
from harness.runs.formats import STUDY, read_run
from harness.runs.locations import RUNS
from harness.studies.checking import repeats
from harness.studies.jobs import Job, Runner
from harness.studies.record import ArmRecord, StudyRecord, read_study
from harness.training.building import library_versions


def copy_known_runs(
    record: StudyRecord, jobs_by_arm: Sequence[Sequence[Job]], runner: Runner
) -> dict[str, Path]:
    """Fills in runs that have not begun. Returns the study that each arm had some from, by name."""
    copied = {}
    for folder, other in _studies_like(record):
        for arm, jobs in zip(record.arms, jobs_by_arm, strict=True):
            for twin in other.arms:
                is_twin = (twin.settings, twin.generations) == (arm.settings, arm.generations)
                if is_twin and _copy(twin, folder, jobs, runner):
                    copied[arm.full_name] = folder
    return copied


def _studies_like(record: StudyRecord) -> Iterator[tuple[Path, StudyRecord]]:
    """The studies that this very harness trained, and whose runs end in the same way."""
    source = source_digest()
    for path in sorted([*RUNS.glob(f"*/{STUDY.name}"), *RUNS.glob(f"*/*/{STUDY.name}")]):
        with suppress(InputError):  # another study's damage is no fault of this one
            other = read_study(path.parent)
            if (other.source, other.full) == (source, record.full):
                yield path.parent, other


def _copy(twin: ArmRecord, study: Path, jobs: Sequence[Job], runner: Runner) -> bool:
    """Copies the twin's runs for the seeds that are wanted, if they all pass the check."""
    seeds = {run.seed for run in twin.findings if not run.error}
    wanted = [job for job in jobs if job.experiment.seed in seeds and not job.folder.exists()]
    there = [job._replace(folder=twin.run_folder(study, job.experiment.seed)) for job in wanted]
    if not there or not _is_same_run(there) or not repeats(there, runner):
        return False
    for source, job in zip(there, wanted, strict=True):
        try:
            shutil.copytree(source.folder, job.folder, ignore=shutil.ignore_patterns(".*"))
        except OSError as error:
            raise WriteError(f"cannot copy {source.folder} to {job.folder}: {error}") from None
        remove_derived(job.folder)
    return True


def _is_same_run(jobs: Sequence[Job]) -> bool:
    """Whether they had today's libraries, and the files that would be written for them now."""
    first = jobs[0]
    versions = library_versions(first.experiment)
    try:
        for name, content in experiment_files(first.experiment).items():
            expected = content.encode() if isinstance(content, str) else content
            if (first.folder / name).read_bytes() != expected:
                return False
        return all(read_run(job.folder).versions == versions for job in jobs)
    except (InputError, OSError):
        return False
