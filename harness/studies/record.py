"""study.json: what a study ran, and what it found."""

from pathlib import Path
from typing import Any

from harness.config.experiment import UNSTATED, differences
from harness.errors import InputError
from harness.files.reading import read_versioned
from harness.files.table import Table
from harness.files.writing import write_json
from harness.runs.locations import slug
from harness.schema import Settings, validate
from harness.studies.findings import Finding, upgraded_finding
from harness.studies.testing import Test

FORMAT = 3
FILE_NAME = "study.json"


class ArmRecord(Settings):
    name: str
    folder: str
    seeds: int
    first_seed: int = 0
    generations: int
    settings: dict[str, Any]
    findings: list[Finding] = []  # noqa: RUF012 (pydantic copies it)

    @property
    def seed_range(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def run_folder(self, study: Path, seed: int) -> Path:
        return study / slug(self.folder) / f"seed-{seed}"


class StudyRecord(Settings):
    """All but the arms' settings is empty until every run has been tried."""

    kind: str
    title: str
    arms: list[ArmRecord]
    tables: list[Table] = []  # noqa: RUF012
    conclusions: dict[str, Any] = {}  # noqa: RUF012
    tests: list[Test] = []  # noqa: RUF012 (every one that it was ever given, the latest first)
    figures: list[str] = []  # noqa: RUF012 (their names, in the page's order)

    @property
    def failures(self) -> list[tuple[str, Finding]]:
        return [(arm.name, each) for arm in self.arms for each in arm.findings if each.error]

    @property
    def is_finished(self) -> bool:
        return all(arm.findings for arm in self.arms) and not self.failures

    @property
    def varying_settings(self) -> dict[str, list[object]]:
        """Each setting that differs between the arms, with its value in each."""
        arms = [UNSTATED | arm.settings | {"generations": arm.generations} for arm in self.arms]
        values = {key: [arm.get(key) for arm in arms] for settings in arms for key in settings}
        return {key: each for key, each in values.items() if each.count(each[0]) < len(each)}

    def save(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, {"format": FORMAT, **self.model_dump()})


def read_study(folder: Path) -> StudyRecord:
    path = folder / FILE_NAME
    version, data = read_versioned(path, FORMAT)
    if version < FORMAT:
        try:
            data = _upgraded(data, folder)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(f"{path} is damaged") from None
    return validate(StudyRecord, data, path)


def _upgraded(old: dict[str, Any], folder: Path) -> dict[str, Any]:
    """From format 1 or 2, which listed neither their tests nor their figures."""
    tests: list[Test] = []
    arms = []
    for arm in old["arms"]:
        findings = arm.get("findings", [])
        for finding in findings:
            for name, test in finding.get("holdouts", {}).items():
                if name != "own game" and test not in tests:
                    tests.append(test)
        arms.append(arm | {"findings": [upgraded_finding(each) for each in findings]})
    figures = sorted(path.stem for path in folder.glob("*.png"))
    return old | {"arms": arms, "tests": tests, "figures": figures}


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
