"""Turns the arguments of `ablate`, or a study file, into arms."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.config.draft import HERE, SCENARIOS, find_yaml
from harness.config.experiment import Experiment
from harness.config.ini import ini_key
from harness.config.loading import DEFAULT_EXPERIMENT, load_experiment
from harness.config.pickling import named
from harness.core.game import Game
from harness.core.holdout import Holdout
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, require_between, unknown
from harness.files.reading import plain, printable, read_yaml
from harness.schema import Settings, validate
from harness.studies.measurement import OWN_GAME, UNSEEN

STUDIES = SCENARIOS / "studies"
DEFAULT_SEEDS = 20
MAX_ARMS, MAX_RUNS = 200, 100_000
DEFAULT_PROOFS = 50  # a proof takes longer than a whole run of the paper's experiment
Seeds = int | str | range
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
    seeds: int | str = DEFAULT_SEEDS
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    arms: list[ArmEntry] = Field(default_factory=list)
    grid: dict[str, Any] = Field(default_factory=dict)
    test: dict[str, Any] = Field(default_factory=dict)  # changes to the first arm's game


@dataclass(frozen=True)
class Arm:
    name: str
    experiment: Experiment
    seeds: range
    holdouts: Mapping[str, Holdout]  # what its champions are scored on
    proofs: int  # how many of the first seeds have their champion proved


class Design(NamedTuple):
    kind: str
    title: str
    arms: list[Arm]
    extras: Sequence[Callable[[], Any]] = ()  # other work for the workers, beside the runs


def design_study(
    files: Sequence[str | Path],
    experiment: str | Path | None,
    grid: Grid,
    seeds: Seeds | None,
    test: Mapping[str, Any],
    proofs: int,
) -> Design:
    """`files` is one study, or INI files and experiments that are an arm each."""
    require_between("--proofs", proofs, 0, MAX_RUNS)
    title, study, folder = "ablation", StudyFile(), HERE
    if len(files) == 1 and (path := _study_path(files[0])):
        title, study, folder = path.stem, validate(StudyFile, read_yaml(path), path), path.parent
    else:
        study = StudyFile(arms=[_entry(str(file)) for file in files])
    base = experiment_path(experiment or study.experiment, HERE if experiment else folder)
    grid = {str(key): values for key, values in grid.items()}
    axes = {key: _values(given) for key, given in {**study.grid, **grid}.items()}
    entries = study.arms or [ArmEntry()]
    if experiment and all(entry.experiment for entry in entries):
        raise InputError("--experiment would have no effect, as every arm has its own; remove it")
    arms_in_all = len(entries) * math.prod(map(len, axes.values()))
    require_between("the number of arms", arms_in_all, 1, MAX_ARMS)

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
        if any(map(callable, values)) and name in dict(loaded):  # two lambdas, say
            name += f" ({len(loaded) + 1})"
        loaded.append((printable(name), experiment_of_arm))
    require_comparable(loaded)
    common = _common_game(loaded[0][1].game, {**study.test, **plain(test)})
    seeds = seed_range(study.seeds if seeds is None else seeds)
    arms = [
        Arm(name, each, seeds, standard_holdouts(each.game, common), proofs)
        for name, each in loaded
    ]
    return Design("ablation", title, arms)


def seed_range(seeds: Seeds, option: str = "--seeds") -> range:
    """N means 0 to N-1, and "100..199" includes both ends."""
    given = seeds
    if found := re.fullmatch(r"\s*(\d{1,18})\s*(?:\.\.\s*(\d{1,18})\s*)?", str(seeds)):
        seeds = range(int(found[1]), int(found[2]) + 1) if found[2] else range(int(found[1]))
    if (
        not isinstance(seeds, range)
        or seeds.step != 1
        or not 0 <= seeds.start < seeds.stop <= min(seeds.start + MAX_RUNS, MAX_SEED)
    ):
        raise InputError(
            f"{option} is {given}; give a number from 1 to {MAX_RUNS:,}, or the first and last "
            "of so many, as in 100..199"
        )
    return seeds


def _common_game(first: Game, changes: Mapping[str, Any]) -> Game:
    valid = set(first.key_names()) - set(first.network_keys)
    for key in changes.keys() - valid:
        raise InputError(f"test: {unknown('key of the game', key, valid)}")
    return first.changed(changes)


def standard_holdouts(own: Game, common: Game) -> dict[str, Holdout]:
    """A champion keeps its sensors, and plays in the world that is common to all arms."""
    holdouts = {UNSEEN: Holdout(own.changed(common.world))}
    return holdouts if own.world == common.world else {**holdouts, OWN_GAME: Holdout(own)}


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
    return ", ".join(f"{key}={named(value)}" for key, value in settings.items())


def experiment_path(name: str | Path, folder: Path) -> Path:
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
