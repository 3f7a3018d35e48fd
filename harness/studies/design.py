"""Turns the arguments of `ablate`, or a study file, into arms."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.errors import InputError, require_between, unknown
from harness.experiments.experiment import Experiment
from harness.experiments.ini import ini_key
from harness.experiments.loading import (
    DEFAULT_EXPERIMENT,
    HERE,
    SCENARIOS,
    find_yaml,
    load_experiment,
)
from harness.files.reading import plain, printable, read_yaml
from harness.files.schema import Settings, validate
from harness.games.base import Game
from harness.games.trial import Trial
from harness.studies.finding import OWN_GAME, UNSEEN
from harness.studies.study import Arm

STUDIES = SCENARIOS / "studies"
DEFAULT_SEEDS = 20
MAX_ARMS = 200
Grid = Mapping[str, Any]


class ArmEntry(Settings):
    name: str | int | float | None = None
    experiment: str | None = None
    neat_config: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")

    def label(self) -> str:
        parts = [self.experiment, self.neat_config, _label(self.settings)]
        return ", ".join(filter(None, parts)) if self.name in (None, "") else str(self.name)

    def layer(self) -> dict[str, Any]:
        return {**self.settings, **({"neat_config": self.neat_config} if self.neat_config else {})}


class StudyFile(Settings):
    experiment: str = DEFAULT_EXPERIMENT
    seeds: int = DEFAULT_SEEDS
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    arms: list[ArmEntry] = Field(default_factory=list)
    grid: dict[str, Any] = Field(default_factory=dict)
    test: dict[str, Any] = Field(default_factory=dict)  # changes to the first arm's game


class Design(NamedTuple):
    title: str
    arms: list[Arm]


def design_study(
    files: Sequence[str | Path],
    experiment: str | None,
    grid: Grid,
    seeds: int | None,
    test: Mapping[str, Any],
) -> Design:
    """`files` is one study, or INI files and experiments that are an arm each."""
    title, study, folder = "ablation", StudyFile(), HERE
    if len(files) == 1 and (path := _study_path(files[0])):
        title, study, folder = path.stem, validate(StudyFile, read_yaml(path), path), path.parent
    else:
        study = StudyFile(arms=[_entry(str(file)) for file in files])
    base = experiment_path(experiment or study.experiment, HERE if experiment else folder)
    axes = {key: _values(given) for key, given in {**study.grid, **grid}.items()}
    entries = study.arms or [ArmEntry()]
    if experiment and all(entry.experiment for entry in entries):
        raise InputError("--experiment would have no effect, as every arm has its own; remove it")
    require_between(
        "the number of arms", len(entries) * math.prod(map(len, axes.values())), 1, MAX_ARMS
    )

    loaded: list[tuple[str, Experiment]] = []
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
        experiment_of_arm = load_experiment(source, *layers)
        varied = _label({key: cell[key] for key in cell if len(axes[key]) > 1})
        name = ", ".join(filter(None, [entry.label(), varied])) or experiment_of_arm.name
        loaded.append((printable(name), experiment_of_arm))
    require_comparable(loaded)
    common = test_game(loaded[0][1].game, {**study.test, **plain(test)})
    seeds = study.seeds if seeds is None else seeds
    arms = [Arm(name, each, seeds, standard_trials(each.game, common)) for name, each in loaded]
    return Design(title, arms)


def test_game(first: Game, changes: Mapping[str, Any]) -> Game:
    valid = set(first.key_names()) - set(first.network_keys)
    for key in changes.keys() - valid:
        raise InputError(f"test: {unknown('key of the game', key, valid)}")
    return first.changed(changes)


def standard_trials(own: Game, common: Game) -> dict[str, Trial]:
    """A champion keeps its sensors, and plays in the world that is common to all arms."""
    trials = {UNSEEN: Trial.standard(own.changed(common.world))}
    return trials if own.world == common.world else {**trials, OWN_GAME: Trial.standard(own)}


def _values(given: Any) -> Sequence[Any]:
    if isinstance(given, range):
        return given  # it may be too long to list
    values = plain(given)
    return values if isinstance(values, list) else [values]


def require_comparable(arms: Sequence[tuple[str, Experiment]]) -> None:
    name, uses = Counter(name for name, _ in arms).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two arms are both {name!r}; remove or rename one")
    if len({experiment.game.name for _, experiment in arms}) > 1:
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
