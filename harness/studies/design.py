"""Turns the arguments of `ablate`, or a study file, into arms."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.errors import InputError, require_between, unknown
from harness.experiments.ini import ini_key
from harness.experiments.loading import (
    DEFAULT_EXPERIMENT,
    HERE,
    SCENARIOS,
    find_yaml,
    load_experiment,
)
from harness.files.reading import read_yaml
from harness.files.schema import Settings, validate
from harness.studies.study import Arm

STUDIES = SCENARIOS / "studies"
DEFAULT_SEEDS = 20
MAX_ARMS = 200
Grid = Mapping[str, Sequence[Any]]


class ArmEntry(Settings):
    name: str | int | float | None = None
    experiment: str | None = None
    neat_config: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")

    def label(self) -> str:
        parts = [self.experiment, self.neat_config, _label(self.settings)]
        return ", ".join(filter(None, parts)) if self.name is None else str(self.name)

    def layer(self) -> dict[str, Any]:
        return {**self.settings, **({"neat_config": self.neat_config} if self.neat_config else {})}


class StudyFile(Settings):
    experiment: str = DEFAULT_EXPERIMENT
    seeds: int = DEFAULT_SEEDS
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    arms: list[ArmEntry] = Field(default_factory=list)
    grid: dict[str, list[Any]] = Field(default_factory=dict)


class Design(NamedTuple):
    title: str
    arms: list[Arm]


def design_study(
    files: Sequence[str | Path], experiment: str | None, grid: Grid, seeds: int | None
) -> Design:
    """`files` is one study, or INI files and experiments that are an arm each."""
    title, study, folder = "ablation", StudyFile(), HERE
    if len(files) == 1 and (path := _study_path(files[0])):
        title, study, folder = path.stem, validate(StudyFile, read_yaml(path), path), path.parent
    else:
        study = StudyFile(arms=[_entry(str(file)) for file in files])
    base = experiment_path(experiment or study.experiment, HERE if experiment else folder)
    axes = {**study.grid, **grid}
    entries = study.arms or [ArmEntry()]
    require_between(
        "the number of arms", len(entries) * math.prod(map(len, axes.values())), 1, MAX_ARMS
    )

    arms = []
    for entry, values in product(entries, product(*axes.values())):
        cell = dict(zip(axes, values, strict=True))
        layers = [
            ({**study.settings, **entry.layer()}, folder),
            ({key: cell[key] for key in cell if key not in grid}, folder),
            ({key: cell[key] for key in grid}, HERE),
        ]
        if any(ini_key(key) == "seed" for settings, _ in layers for key in settings):
            raise InputError("a study gives every arm the same seeds; use --seeds, not seed")
        source = experiment_path(entry.experiment, folder) if entry.experiment else base
        loaded = load_experiment(source, *layers)
        varied = _label({key: cell[key] for key in cell if len(axes[key]) > 1})
        name = ", ".join(filter(None, [entry.label(), varied])) or loaded.name
        arms.append(Arm(name, loaded, study.seeds if seeds is None else seeds))
    require_comparable(arms)
    return Design(title, arms)


def require_comparable(arms: Sequence[Arm]) -> None:
    name, uses = Counter(arm.name for arm in arms).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two arms are both {name!r}; remove or rename one")
    if len({arm.experiment.game.name for arm in arms}) > 1:
        raise InputError("the arms play different games, so they share nothing to compare")


def _label(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in settings.items())


def experiment_path(name: str, folder: Path) -> Path:
    return find_yaml(name, "experiment", SCENARIOS, folder)


def _is_yaml(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")


def _study_path(name: str | Path) -> Path | None:
    if str(name) in _names(STUDIES):
        return STUDIES / f"{name}.yaml"
    # An experiment has none of a study's keys. Any of them marks the file as a study.
    is_study = _is_yaml(name) and set(read_yaml(Path(name))) & set(StudyFile.key_names())
    return Path(name) if is_study else None


def _entry(file: str) -> ArmEntry:
    if _is_yaml(file) or file in _names(SCENARIOS):
        return ArmEntry(experiment=file)
    if not Path(file).suffix and not Path(file).exists():
        raise InputError(unknown("study or file", file, _names(STUDIES) + _names(SCENARIOS)))
    return ArmEntry(neat_config=file)


def _names(folder: Path) -> list[str]:
    return [path.stem for path in folder.glob("*.yaml")]
