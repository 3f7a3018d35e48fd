"""A study's folder: arms that each ran the same seeds, and what was found."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from harness.display.table import Table
from harness.errors import InputError, require_between
from harness.experiments.experiment import Experiment, differences
from harness.experiments.loading import refuse_idle_settings
from harness.files.reading import read_versioned
from harness.files.schema import Settings, validate
from harness.files.writing import is_unused, owning, write_csv, write_file, write_json
from harness.games.proof import Progress
from harness.games.trial import Trial
from harness.learners import prepared
from harness.runs.places import RUNS, new_folder, slug
from harness.studies.batch import run_batch, runner
from harness.studies.finding import OWN_GAME, Finding, Job

FORMAT = 2
FILE_NAME = "study.json"
MAX_RUNS = 100_000
DEFAULT_PROOFS = 50  # a proof takes longer than a whole run of the paper's experiment


@dataclass(frozen=True)
class Arm:
    name: str
    experiment: Experiment
    seeds: int
    trials: Mapping[str, Trial]  # what its champions are scored on
    proofs: int = DEFAULT_PROOFS  # how many of the first seeds have their champion proved


class ArmRecord(Settings):
    name: str
    folder: str
    seeds: int
    generations: int
    settings: dict[str, Any]
    findings: list[Finding] = []  # noqa: RUF012 (pydantic copies it)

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
    def failures(self) -> list[tuple[str, Finding]]:
        return [(arm.name, each) for arm in self.arms for each in arm.findings if each.error]

    @property
    def is_finished(self) -> bool:
        return all(arm.findings for arm in self.arms) and not self.failures

    def save(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, {"format": FORMAT, **self.model_dump()})


@dataclass(frozen=True)
class Study:
    folder: Path
    record: StudyRecord

    def as_data(self) -> dict[str, Any]:
        return {"out": str(self.folder), **self.record.conclusions}


def read_study(folder: Path) -> StudyRecord:
    return validate(StudyRecord, read_versioned(folder / FILE_NAME, FORMAT)[1], folder / FILE_NAME)


@contextmanager
def conduct(
    kind: str,
    title: str,
    arms: Sequence[Arm],
    out: str | Path | None,
    jobs: int | None,
    progress: Progress | None,
    scheduler: str | None = None,
) -> Iterator[tuple[Path, StudyRecord]]:
    """Runs whatever is unfinished, then keeps the folder locked for the caller to write in."""
    for arm in arms:
        require_between("--seeds", arm.seeds, 1, MAX_RUNS)
    require_between("the number of runs", sum(arm.seeds for arm in arms), 1, MAX_RUNS)
    if not (out and Path(out, FILE_NAME).is_file()):
        for arm in arms:
            refuse_idle_settings(arm.experiment)
    arms = [replace(arm, experiment=prepared(arm.experiment)) for arm in arms]
    record = StudyRecord(kind=kind, title=title, arms=list(map(_record, count(1), arms)))
    with runner(jobs, scheduler) as how:
        folder = Path(out) if out else _default_folder(record)
        _require_compatible(folder, record)
        with owning(folder):
            _require_compatible(folder, record)  # another process may have got here first
            if not (folder / FILE_NAME).exists():  # earlier findings stay until there are new ones
                record.save(folder)
            batch = [
                Job(
                    arm.experiment.planned(seed=seed),
                    listed.run_folder(folder, seed),
                    arm.trials,
                    seed < arm.proofs,
                )
                for arm, listed in zip(arms, record.arms, strict=True)
                for seed in range(arm.seeds)
            ]
            findings = iter(run_batch(batch, how, progress))
            for listed in record.arms:
                listed.findings.extend(next(findings) for _ in range(listed.seeds))
            write_csv(folder / "runs.csv", _tidy_rows(record))
            yield folder, record
            write_file(folder / "summary.md", "\n".join(map(Table.as_markdown, record.tables)))
            record.save(folder)


def _tidy_rows(study: StudyRecord) -> Iterator[Sequence[Any]]:
    runs = [(arm, finding) for arm in study.arms for finding in arm.findings]
    fields = [name for name in Finding.key_names() if name not in ("unseen", "others", "trials")]
    measures = list({measure: None for _, finding in runs for measure in finding.unseen})
    own = ["own_game_mean_score"] * any(OWN_GAME in finding.others for _, finding in runs)
    yield ["arm", *fields, *(f"unseen_{measure}" for measure in measures), *own, "folder"]
    for arm, finding in runs:
        folder = arm.run_folder(Path(), finding.seed).as_posix()
        values = [getattr(finding, name) for name in fields]
        scores = [finding.others.get(OWN_GAME, finding.unseen).get("mean_score") for _ in own]
        yield [arm.name, *values, *map(finding.unseen.get, measures), *scores, folder]


def _record(number: int, arm: Arm) -> ArmRecord:
    return ArmRecord(
        name=arm.name,
        folder=slug(f"{number}-{arm.name}"),
        seeds=arm.seeds,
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


def _require_compatible(folder: Path, now: StudyRecord) -> None:
    if is_unused(folder):
        return
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} exists and is never overwritten; choose another --out")
    if change := _change(read_study(folder), now):
        raise InputError(
            f"{folder} was started with other settings: {change}. "
            "Use the same ones, or choose another --out"
        )


def _change(before: StudyRecord, now: StudyRecord) -> str:
    """More seeds and more generations extend a study; anything else would replace results."""

    def outline(study: StudyRecord) -> Mapping[str, Any]:
        return {"the kind of study": study.kind, "the list of arms": [a.name for a in study.arms]}

    if change := differences(outline(before), outline(now)):
        return change
    for old, new in zip(before.arms, now.arms, strict=True):
        grown = asked = {"seeds": new.seeds, "generations": new.generations}
        if old.findings:
            grown = {key: max(getattr(old, key), value) for key, value in asked.items()}
        if change := differences(old.settings | grown, new.settings | asked):
            return f"in {new.name}, {change}"
    return ""
