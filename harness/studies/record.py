"""study.json: what a study ran, and what it found."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from harness.config.recording import differences, with_defaults
from harness.files.table import TextTable
from harness.runs.formats import STUDY
from harness.runs.locations import slug
from harness.schema import Settings, validate
from harness.studies.design import seeds_text
from harness.studies.findings import Finding


class ArmRecord(Settings):
    """One arm in study.json: its settings, and a finding for each seed."""

    name: str
    game: str = ""  # in a study of several
    folder: str
    seeds: int
    first_seed: int = 0
    generations: int
    settings: dict[str, Any]
    findings: list[Finding] = Field(default_factory=list)

    @property
    def seed_range(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    @property
    def full_name(self) -> str:
        return f"{self.name} on {self.game}" if self.game else self.name

    def own_folder(self, study: Path) -> Path:
        return study / slug(self.folder)

    def run_folder(self, study: Path, seed: int) -> Path:
        return self.own_folder(study) / f"seed-{seed}"


class StudyRecord(Settings):
    """What study.json holds. All but the arms' settings is empty until every run has been tried."""

    model_config = ConfigDict(frozen=False)

    kind: str
    title: str
    arms: list[ArmRecord]
    full: bool = False  # whether its runs used their whole budget
    source: str = ""  # a digest of the harness that trained them, if it was one and the same
    tests: list[dict[str, Any]] = Field(default_factory=list)  # all it was given, the latest first
    tables: list[TextTable] = Field(default_factory=list)
    conclusions: dict[str, Any] = Field(default_factory=dict)
    figures: list[str] = Field(default_factory=list)  # their names, in the page's order

    @property
    def games(self) -> dict[str, list[ArmRecord]]:
        """Each game's arms."""
        names = dict.fromkeys(arm.game for arm in self.arms)
        return {name: [arm for arm in self.arms if arm.game == name] for name in names}

    @property
    def failures(self) -> list[tuple[str, Finding]]:
        """Each run that failed, with its arm's name."""
        return [(arm.full_name, run) for arm in self.arms for run in arm.findings if run.error]

    @property
    def is_finished(self) -> bool:
        return all(arm.findings for arm in self.arms) and not self.failures

    @property
    def varying_settings(self) -> dict[str, list[object]]:
        """Each setting that differs between the arms of a game, with its value in every arm."""
        settings = {
            arm.folder: with_defaults(arm.settings) | {"generations": arm.generations}
            for arm in self.arms
        }
        varying: dict[str, list[object]] = {}
        for first, *others in self.games.values():
            usual = settings[first.folder]
            for other in (settings[arm.folder] for arm in others):
                for key in usual | other:
                    if usual.get(key) != other.get(key):
                        varying[key] = [values.get(key) for values in settings.values()]
        return varying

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
            return f"in {new.full_name}, {change}"
    return ""


def _outline(study: StudyRecord) -> dict[str, Any]:
    names = [arm.full_name for arm in study.arms]
    return {"the kind of study": study.kind, "the list of arms": names}
