"""Turns the arguments of `ablate`, or a study file, into a design."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.config.idle import self_defeating_settings
from harness.config.layers import HERE, Layer, find_experiment, top_key, unknown_name
from harness.config.loading import default_name
from harness.config.sharing import Sharer, load_sharer, unused_by_all
from harness.config.shipped import (
    SCENARIOS,
    STUDIES,
    STUDY,
    shipped_files,
    shipped_names,
)
from harness.errors import InputError, require_between, unknown
from harness.files.reading import plain, printable, read_yaml
from harness.schema import Settings, validate
from harness.studies.design import (
    MAX_ARMS,
    MAX_RUNS,
    Arm,
    ArmEntry,
    Design,
    Factor,
    Grid,
    Seeds,
    ending_by_budget,
    require_comparable,
    seed_range,
    setting_label,
)
from harness.studies.measures import STEPS, ablation_measures, require_usable
from harness.studies.testing import blank_summary, holdout_of, on_own_game, swept_tests

DEFAULT_SEEDS = 50
DEFAULT_PROOFS = 50  # a proof takes longer than a whole run of the paper's experiment


class StudyFile(Settings):
    """The keys of a study's YAML file."""

    experiment: str | None = None
    seeds: int | str = DEFAULT_SEEDS
    measure: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    arms: list[ArmEntry] = Field(default_factory=list)
    grid: dict[str, Any] = Field(default_factory=dict)
    test: dict[str, Any] = Field(default_factory=dict)  # changes to the first arm's game


class _Source(NamedTuple):
    title: str
    study: StudyFile
    folder: Path  # to which the paths in it are relative


class _Cell(NamedTuple):
    """One of the listed arms, with one value of each key of the grid."""

    levels: tuple[int, ...]  # the entry's index, and then each value's
    entry: ArmEntry
    values: Mapping[str, Any]
    sharer: Sharer


def design_ablation(
    files: Sequence[str | Path] = (),
    *,
    experiment: str | Path | None = None,
    grid: Mapping[str, Any] | None = None,
    test: Mapping[str, Any] | None = None,
    measure: str | None = None,
    seeds: Seeds | None = None,
    proofs: int = DEFAULT_PROOFS,
    full: bool = False,
) -> Design:
    """Reads the arguments of `ablate`. `files` is one study, or else a file for each arm."""
    require_between("--proofs", proofs, 0, MAX_RUNS)
    source = _source(files)
    study = source.study
    grid = {str(key): values for key, values in (grid or {}).items()}
    axes = {key: _values(given) for key, given in {**study.grid, **grid}.items()}
    cells = _cells(source, experiment, axes, own_keys=grid.keys())

    unused = unused_by_all([cell.sharer for cell in cells])
    for key, refusal in unused.items():
        if any(key in cell.sharer.left_out for cell in cells):
            raise InputError(refusal)
    chosen_seeds = seed_range(study.seeds if seeds is None else seeds)
    arms, arm_of = _arms(cells, axes, unused, chosen_seeds, proofs)
    require_comparable(arms)
    arms = ending_by_budget(arms)
    refusals = [*unused.values()]
    refusals += [problem for arm in arms for problem in self_defeating_settings(arm.experiment)]

    game = arms[0].experiment.game
    tests = swept_tests(game, {**study.test, **plain(test or {})})
    for arm in arms:  # a test that does not fit an arm's own game must not wait for the training
        own = arm.experiment.game
        for test_taken in (on_own_game(tests[0], own), tests[0]):
            holdout_of(test_taken, own).scenarios()
    measure = measure or study.measure
    if measure:
        reported = [key for key in blank_summary(tests[0], game) if key != "mean_score"]
        require_usable(measure, ablation_measures(arms, tests, [*reported, STEPS.key]), arms)
    return Design(
        kind="ablation",
        title=source.title,
        arms=arms,
        tests=tests,
        grid=_grid(study.arms, axes, arms, arm_of),
        measure=measure,
        full=full,
        refusals=refusals,
    )


def _source(files: Sequence[str | Path]) -> _Source:
    path = _study_path(files[0]) if len(files) == 1 else None
    if path:
        return _Source(path.stem, validate(StudyFile, read_yaml(path), path), path.parent)
    return _Source("ablation", StudyFile(arms=[_entry(str(file)) for file in files]), HERE)


def _cells(
    source: _Source,
    experiment: str | Path | None,
    axes: Mapping[str, Sequence[Any]],
    own_keys: Collection[str],
) -> list[_Cell]:
    """Every combination, the first levels first. `own_keys` are the caller's, not the file's."""
    study = source.study
    folder = source.folder
    entries = study.arms or [ArmEntry()]
    if experiment and all(entry.experiment for entry in entries):
        raise InputError("--experiment would have no effect, as every arm has its own; remove it")
    usual = default_name([Layer(study.settings), Layer(dict.fromkeys(axes))])
    base = find_experiment(experiment or study.experiment or usual, HERE if experiment else folder)
    sizes = [len(entries), *map(len, axes.values())]
    require_between("the number of arms", math.prod(sizes), 1, MAX_ARMS)
    cells = []
    for levels in product(*map(range, sizes)):
        entry_level, *grid_levels = levels
        entry = entries[entry_level]
        values = {key: axes[key][level] for key, level in zip(axes, grid_levels, strict=True)}
        layers = [
            Layer({**study.settings, **entry.options()}, folder=folder),
            Layer({key: values[key] for key in values if key not in own_keys}, folder=folder),
            Layer({key: values[key] for key in own_keys}),
        ]
        if any(top_key(key) == "seed" for layer in layers for key in layer.values):
            raise InputError("a study gives every arm the same seeds; use --seeds, not seed")
        file = find_experiment(entry.experiment, folder) if entry.experiment else base
        cells.append(_Cell(levels, entry, values, load_sharer(file, *layers)))
    return cells


def _arms(
    cells: Sequence[_Cell],
    axes: Mapping[str, Sequence[Any]],
    unused_by_all: Collection[str],
    seeds: range,
    proofs: int,
) -> tuple[list[Arm], dict[tuple[int, ...], int]]:
    """The arms, and each cell's. Cells that differ only in keys that they do not use share one."""
    arms: list[Arm] = []
    arm_of: dict[tuple[int, ...], int] = {}
    for cell in cells:
        counts = {key: cell.sharer.uses(key) or top_key(key) in unused_by_all for key in axes}
        entry_level, *levels = cell.levels
        kept = [level if counts[key] else 0 for key, level in zip(axes, levels, strict=True)]
        twin = (entry_level, *kept)
        if twin in arm_of:
            arm_of[cell.levels] = arm_of[twin]
            continue
        varied = [key for key in axes if len(axes[key]) > 1 and counts[key]]
        parts = [cell.entry.label(), *(setting_label(key, cell.values[key]) for key in varied)]
        name = printable(", ".join(filter(None, parts)) or cell.sharer.experiment.name)
        is_taken = any(arm.name == name for arm in arms)
        if is_taken and any(map(callable, cell.values.values())):  # two lambdas, say
            name += f" ({len(arms) + 1})"
        arm_of[cell.levels] = len(arms)
        arms.append(Arm(name, cell.sharer.experiment, seeds, proofs))
    return arms, arm_of


def _grid(
    entries: Sequence[ArmEntry],
    axes: Mapping[str, Sequence[Any]],
    arms: Sequence[Arm],
    arm_of: Mapping[tuple[int, ...], int],
) -> Grid:
    """The factors are the listed arms and the grid's keys, each if it has more than one level."""
    candidates = [Factor("arm", [printable(entry.label()) for entry in entries])]
    for key, values in axes.items():
        candidates.append(Factor(key, _numbered([setting_label(key, each) for each in values])))
    kept = [index for index, each in enumerate(candidates) if len(each.levels) > 1]
    factors = [candidates[index] for index in kept]
    cells = {tuple(levels[index] for index in kept): arm for levels, arm in arm_of.items()}
    if len(factors) == 1:
        factors = [Factor(factors[0].name, [arms[arm].name for arm in cells.values()])]
    else:
        first = arms[0].experiment.name
        factors = [Factor(name, [each or first for each in levels]) for name, levels in factors]
    return Grid(factors, cells)


def _numbered(labels: Sequence[str]) -> list[str]:
    """Tells apart equal labels, such as those of two lambdas."""
    return [
        printable(f"{label} ({index + 1})" if label in labels[:index] else label)
        for index, label in enumerate(labels)
    ]


def _values(given: Any) -> Sequence[Any]:
    if isinstance(given, range):
        return given  # it may be too long to list
    values = plain(given)
    return values if isinstance(values, list) else [values]


def _is_yaml(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")


def _study_path(name: str | Path) -> Path | None:
    if str(name) in shipped_names(STUDIES):
        return STUDIES / f"{name}.yaml"
    # An experiment has none of a study's keys. Any of them marks the file as a study.
    is_study = _is_yaml(name) and set(read_yaml(Path(name))) & set(StudyFile.key_names())
    return Path(name) if is_study else None


def _entry(file: str) -> ArmEntry:
    if _is_yaml(file) or file in shipped_names(SCENARIOS):
        return ArmEntry(experiment=file)
    if not Path(file).suffix and not Path(file).exists():
        known = shipped_files()
        if file in known and known[file].kind is STUDY:
            raise InputError(f"{file} is a whole study, so it cannot be an arm; give it alone")
        if f"{file}.ini" in known:
            raise InputError(unknown("study or file", file, [f"{file}.ini"]))
        raise InputError(unknown_name("study or file", file, known))
    return ArmEntry(neat_config=file)
