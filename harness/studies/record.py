"""study.json: what a study ran, and what it found."""

from pathlib import Path
from typing import Any

from pydantic import Field

from harness.config.identity import differences, with_defaults
from harness.files.table import TextTable
from harness.runs.formats import STUDY
from harness.runs.locations import slug
from harness.schema import Settings, validate
from harness.studies.findings import Finding
from harness.studies.testing import Test


class ArmRecord(Settings):
    """One arm in study.json: its settings, and a finding for each seed."""

    name: str
    folder: str
    seeds: int
    first_seed: int = 0
    generations: int
    settings: dict[str, Any]
    findings: list[Finding] = Field(default_factory=list)

    @property
    def seed_range(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def run_folder(self, study: Path, seed: int) -> Path:
        return study / slug(self.folder) / f"seed-{seed}"


class StudyRecord(Settings):
    """What study.json holds. All but the arms' settings is empty until every run has been tried."""

    kind: str
    title: str
    arms: list[ArmRecord]
    tables: list[TextTable] = Field(default_factory=list)
    conclusions: dict[str, Any] = Field(default_factory=dict)
    tests: list[Test] = Field(
        default_factory=list
    )  # every one that it was ever given, the latest first
    figures: list[str] = Field(default_factory=list)  # their names, in the page's order

    @property
    def failures(self) -> list[tuple[str, Finding]]:
        """Each run that failed, with its arm's name."""
        return [(arm.name, each) for arm in self.arms for each in arm.findings if each.error]

    @property
    def is_finished(self) -> bool:
        return all(arm.findings for arm in self.arms) and not self.failures

    @property
    def varying_settings(self) -> dict[str, list[object]]:
        """Each setting that differs between the arms, with its value in each."""
        arms = [with_defaults(arm.settings) | {"generations": arm.generations} for arm in self.arms]
        values = {key: [arm.get(key) for arm in arms] for settings in arms for key in settings}
        return {key: each for key, each in values.items() if each.count(each[0]) < len(each)}

    def save(self, folder: Path) -> None:
        STUDY.write(folder, self.model_dump())


def read_study(folder: Path) -> StudyRecord:
    return validate(StudyRecord, STUDY.read(folder), folder / STUDY.name)


def change_between(before: StudyRecord, now: StudyRecord) -> str:
    """What keeps `now` from extending `before`, as more seeds or a larger budget would."""
    change = differences(_outline(before), _outline(now))
    if change:
        return change
    for old, new in zip(before.arms, now.arms, strict=True):
        was = dict(old.settings)
        asked = dict(new.settings)
        drops_seeds = new.first_seed > old.first_seed or new.seed_range[-1] < old.seed_range[-1]
        if old.findings and drops_seeds:
            was["seeds"] = seeds_text(old.seed_range)
            asked["seeds"] = seeds_text(new.seed_range)
        if old.findings and new.generations < old.generations:
            was["generations"] = old.generations
            asked["generations"] = new.generations
        change = differences(was, asked)
        if change:
            return f"in {new.name}, {change}"
    return ""


def seeds_text(seeds: range) -> str:
    """As `--seeds` takes them."""
    return f"{seeds[0]}..{seeds[-1]}" if seeds.start else str(len(seeds))


def _outline(study: StudyRecord) -> dict[str, Any]:
    return {"the kind of study": study.kind, "the list of arms": [arm.name for arm in study.arms]}
