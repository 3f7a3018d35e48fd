"""The experiments, studies and INI files that come with the package."""

from pathlib import Path
from typing import NamedTuple

from harness.files.reading import shipped_folder

DEFAULT_EXPERIMENT = "paper"
SCENARIOS = shipped_folder("scenarios")
STUDIES = SCENARIOS / "studies"
STUDY_FILE = "study.yaml"
NEAT_CONFIGS = shipped_folder("neat_configs")
EXPERIMENT_NAMES = [path.stem for path in SCENARIOS.glob("*.yaml")]

# What `list` shows without `--all`. It must fit one screen.
FEATURED = (
    *("paper", "authors-code", "indefinitely", "immortal", "stock", "tutorial"),
    *("evolution", "fitness", "population", "scenarios", "optimisers-paper"),
    *("paper.ini", "low-elitism.ini", "fixed-topology.ini"),
)


class Kind(NamedTuple):
    """One kind of shipped file."""

    noun: str
    plural: str
    command: str  # the one that takes such a file


EXPERIMENT = Kind("an experiment", "Experiments", "train")
STUDY = Kind("a study", "Studies", "ablate")
INI = Kind("an INI file", "INI files", "train")


class Shipped(NamedTuple):
    """A shipped file, with the name that commands know it by."""

    name: str
    kind: Kind
    path: Path

    def __repr__(self) -> str:
        return f"<{self.name}, {self.kind.noun}: {self.summary}>"

    @property
    def is_featured(self) -> bool:
        return self.name in FEATURED

    @property
    def summary(self) -> str:
        """The comment on its first line."""
        first, *_ = self.path.read_text(encoding="utf-8").splitlines()
        return first.removeprefix("# ")


def shipped_files() -> dict[str, Shipped]:
    """Every one by its name, kind by kind. In each kind, the `FEATURED` come first."""
    folders = STUDIES.glob(f"*/{STUDY_FILE}")  # studies that come with files of their own
    files = [
        *(Shipped(path.stem, EXPERIMENT, path) for path in SCENARIOS.glob("*.yaml")),
        *(Shipped(path.stem, STUDY, path) for path in STUDIES.glob("*.yaml")),
        *(Shipped(path.parent.name, STUDY, path) for path in folders),
        *(Shipped(path.name, INI, path) for path in NEAT_CONFIGS.glob("*.ini")),
    ]
    return {file.name: file for file in sorted(files, key=_place)}


def _place(file: Shipped) -> tuple[int, int, str]:
    rank = FEATURED.index(file.name) if file.name in FEATURED else len(FEATURED)
    return (EXPERIMENT, STUDY, INI).index(file.kind), rank, file.name.removesuffix(".ini")
