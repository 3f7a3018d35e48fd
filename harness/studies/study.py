"""A study's folder: arms that each ran the same seeds, and what was found."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import Any

from harness.config.building import prepared
from harness.config.experiment import UNSTATED, differences
from harness.config.idle import refuse_idle_settings
from harness.core.proof import Progress
from harness.errors import require_between, require_unchanged
from harness.files.reading import read_versioned
from harness.files.table import Table
from harness.files.writing import owning, write_csv, write_json
from harness.runs.locations import RUNS, new_folder, slug
from harness.schema import Settings, validate
from harness.studies.batch import attempt, run_all, runner
from harness.studies.design import MAX_RUNS, Arm, Design
from harness.studies.measurement import OWN_GAME, Job, Measurement

FORMAT = 2
FILE_NAME = "study.json"


class ArmRecord(Settings):
    name: str
    folder: str
    seeds: int
    first_seed: int = 0
    generations: int
    settings: dict[str, Any]
    findings: list[Measurement] = []  # noqa: RUF012 (pydantic copies it)

    def run_folder(self, study: Path, seed: int) -> Path:
        return study / slug(self.folder) / f"seed-{seed}"


class StudyRecord(Settings):
    """study.json. Its findings, tables and conclusions are empty until every run has been tried."""

    kind: str
    title: str
    arms: list[ArmRecord]
    tables: list[Table] = []  # noqa: RUF012
    conclusions: dict[str, Any] = {}  # noqa: RUF012

    @property
    def failures(self) -> list[tuple[str, Measurement]]:
        return [(arm.name, each) for arm in self.arms for each in arm.findings if each.error]

    @property
    def is_finished(self) -> bool:
        return all(arm.findings for arm in self.arms) and not self.failures

    def save(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, {"format": FORMAT, **self.model_dump()})


@dataclass(frozen=True)
class ArmResult:
    arm: Arm
    runs: Sequence[Measurement]
    folders: Sequence[Path]

    @property
    def done(self) -> list[tuple[Measurement, Path]]:
        return [each for each in zip(self.runs, self.folders, strict=True) if not each[0].error]


@dataclass(frozen=True)
class Study:
    folder: Path
    record: StudyRecord
    results: Sequence[ArmResult]
    extras: Sequence[Any]  # what the design's gave


def read_study(folder: Path) -> StudyRecord:
    return validate(StudyRecord, read_versioned(folder / FILE_NAME, FORMAT)[1], folder / FILE_NAME)


@contextmanager
def run_study(
    design: Design,
    out: str | Path | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Iterator[Study]:
    """Runs whatever is unfinished. The caller adds its conclusions while the folder is locked."""
    for arm in design.arms:
        if not (out and Path(out, FILE_NAME).is_file()):
            refuse_idle_settings(arm.experiment)
    require_between("the number of runs", sum(len(arm.seeds) for arm in design.arms), 1, MAX_RUNS)
    arms = [replace(arm, experiment=prepared(arm.experiment.portable())) for arm in design.arms]
    record = StudyRecord(kind=design.kind, title=design.title, arms=[*map(_record, count(1), arms)])
    with runner(jobs, scheduler) as how:
        folder = Path(out) if out else _default_folder(record)
        with owning(folder, FILE_NAME):
            if (folder / FILE_NAME).exists():  # earlier findings stay until there are new ones
                require_unchanged(folder, _change(read_study(folder), record))
            else:
                record.save(folder)
            batches = [*map(_jobs, arms, record.arms, repeat(folder))]
            work = [partial(how.call, each) for each in design.extras]
            work += [partial(attempt, job, how) for job in chain(*batches)]
            measured = iter(run_all(work, how, progress))
            extras, results = [*islice(measured, len(design.extras))], []
            for arm, stored, batch in zip(arms, record.arms, batches, strict=True):
                stored.findings.extend(islice(measured, len(batch)))
                results.append(ArmResult(arm, stored.findings, [job.folder for job in batch]))
            rows = tidy_rows(record)
            write_csv(folder / "runs.csv", [rows[0], *(row.values() for row in rows)])
            yield Study(folder, record, results, extras)
            record.save(folder)


def _jobs(arm: Arm, stored: ArmRecord, folder: Path) -> list[Job]:
    proved, folders = arm.seeds[: arm.proofs], partial(stored.run_folder, folder)
    return [
        Job(arm.experiment.planned(seed=seed), folders(seed), arm.holdouts, seed in proved)
        for seed in arm.seeds
    ]


def varying_settings(study: StudyRecord) -> dict[str, list[object]]:
    """Each setting that differs between the arms, with its value in each."""
    arms = [UNSTATED | arm.settings | {"generations": arm.generations} for arm in study.arms]
    values = {key: [arm.get(key) for arm in arms] for settings in arms for key in settings}
    return {key: each for key, each in values.items() if each.count(each[0]) < len(each)}


def tidy_rows(study: StudyRecord) -> list[dict[str, object]]:
    """A row a run: its arm, the settings that vary, and what was measured."""
    varying, rows = varying_settings(study), []
    varying.pop("generations", None)  # it is planned_generations
    runs = [run for arm in study.arms for run in arm.findings]
    measures = {measure: None for run in runs for measure in run.unseen}
    has_own_games = any(OWN_GAME in run.others for run in runs)
    for index, arm in enumerate(study.arms):
        for run in arm.findings:
            row: dict[str, object] = {"arm": arm.name, **{k: v[index] for k, v in varying.items()}}
            row |= run.model_dump(exclude={"unseen", "others", "holdouts"})
            row |= {f"unseen_{measure}": run.unseen.get(measure) for measure in measures}
            if has_own_games:
                row["own_game_mean_score"] = run.others.get(OWN_GAME, run.unseen).get("mean_score")
            rows.append(row | {"folder": arm.run_folder(Path(), run.seed).as_posix()})
    return rows


def _record(number: int, arm: Arm) -> ArmRecord:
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
    digest = hashlib.sha256(json.dumps(record.model_dump()).encode()).hexdigest()
    name = f"{slug(record.title)[:40]}-{digest[:6]}"
    for folder in sorted(RUNS.glob(f"{slug(name)}*")):
        if (folder / FILE_NAME).is_file() and not read_study(folder).is_finished:
            return folder
    return new_folder(name)


def _change(before: StudyRecord, now: StudyRecord) -> str:
    """More seeds and more generations extend a study; anything else would replace results."""

    def outline(study: StudyRecord) -> Mapping[str, Any]:
        return {"the kind of study": study.kind, "the list of arms": [a.name for a in study.arms]}

    if change := differences(outline(before), outline(now)):
        return change
    for old, new in zip(before.arms, now.arms, strict=True):
        was, asked = dict(old.settings), dict(new.settings)
        ends = [each.first_seed + each.seeds for each in (old, new)]
        if old.findings and (new.first_seed > old.first_seed or ends[1] < ends[0]):
            was["seeds"], asked["seeds"] = (
                f"{each.first_seed}..{end - 1}" if each.first_seed else end
                for each, end in zip((old, new), ends, strict=True)
            )
        if old.findings and new.generations < old.generations:
            was["generations"], asked["generations"] = old.generations, new.generations
        if change := differences(was, asked):
            return f"in {new.name}, {change}"
    return ""
