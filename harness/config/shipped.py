"""The experiments, studies and INI files that come with the package."""

from pathlib import Path
from typing import NamedTuple

from harness.files.reading import read_yaml, shipped_folder

DEFAULT_EXPERIMENT = "paper"
SCENARIOS = shipped_folder("scenarios")
STUDIES = SCENARIOS / "studies"
STUDY_FILE = "study.yaml"
NEAT_CONFIGS = shipped_folder("neat_configs")


class Kind(NamedTuple):
    """One folder of shipped files."""

    noun: str
    plural: str
    command: str  # the one that takes such a file
    folder: Path


EXPERIMENT = Kind("an experiment", "Experiments", "train", SCENARIOS)
STUDY = Kind("a study", "Studies", "ablate", STUDIES)
INI = Kind("an INI file", "INI files", "train", NEAT_CONFIGS)


class Shipped(NamedTuple):
    """A shipped file, with the name that commands know it by."""

    name: str
    kind: Kind
    path: Path

    def __repr__(self) -> str:
        return f"<{self.name}, {self.kind.noun}: {self.summary}>"

    @property
    def summary(self) -> str:
        """The comment on its first line."""
        first, *_ = self.path.read_text(encoding="utf-8").splitlines()
        return first.removeprefix("# ")


def shipped_names(folder: Path) -> list[str]:
    """The bare names by which the YAML files in one of our folders can be given."""
    return [path.stem for path in folder.glob("*.yaml")]


def shipped_files() -> dict[str, Shipped]:
    """Every one by its name, kind by kind. In each kind, those about the paper come first."""
    groups = [
        [Shipped(name, kind, kind.folder / f"{name}.yaml") for name in shipped_names(kind.folder)]
        for kind in (EXPERIMENT, STUDY)
    ]
    folders = STUDIES.glob(f"*/{STUDY_FILE}")  # studies that come with files of their own
    groups[-1] += [Shipped(path.parent.name, STUDY, path) for path in folders]
    groups.append([Shipped(path.name, INI, path) for path in NEAT_CONFIGS.glob("*.ini")])
    return {file.name: file for group in groups for file in sorted(group, key=_place)}


def lineage(experiment: str) -> list[str]:
    """The shipped experiments that this one extends, the base first, and then itself."""
    base = read_yaml(SCENARIOS / f"{experiment}.yaml").get("extends")
    return [*lineage(base), experiment] if base else [experiment]


def _place(file: Shipped) -> tuple[bool, list[str]]:
    """Sorts each file after the experiment that it builds on."""
    names = [file.name.removesuffix(".ini")]
    if file.kind is EXPERIMENT:
        names = lineage(file.name)
    elif file.kind is STUDY and file.path.name != STUDY_FILE:
        study = read_yaml(file.path)
        *_, last_arm = study.get("arms", [{}])
        base = study.get("experiment") or last_arm.get("experiment", DEFAULT_EXPERIMENT)
        names = [*lineage(base), "", *names]
    return names[0] != DEFAULT_EXPERIMENT, names
