"""Turns the arguments of `ablate`, or a study file, into a design."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.experiment import Experiment
from harness.config.layers import (
    HERE,
    Author,
    ExperimentFile,
    Layer,
    find_experiment,
    top_key,
    unknown_name,
)
from harness.config.loading import conflicts, default_name
from harness.config.sharing import load_shared, used_settings
from harness.config.shipped import EXPERIMENT_NAMES, STUDY, STUDY_FILE, shipped_files
from harness.config.unused import refusals, unused_by_all, with_notes
from harness.errors import InputError, require_between, unknown
from harness.files.reading import plain, printable, read_yaml
from harness.schema import validate
from harness.studies.design import (
    GAME,
    LISTED,
    MAX_ARMS,
    MAX_RUNS,
    Arm,
    Design,
    Seeds,
    ending_by_budget,
    needless_arms,
    require_comparable,
    require_distinct,
    seed_range,
)
from harness.studies.measures import PROOF_KEYS, UNSEEN_SCORE, require_usable
from harness.studies.study_file import ArmEntry, Entry, StudyFile, setting_label
from harness.studies.testing import holdout_of, on_own_game, swept_tests

# One INI serves several games only if its inputs and outputs follow each game's.
_ANY_SHAPE = Layer({"num_inputs": None, "num_outputs": None}, Author.FITTING)


class _Source(NamedTuple):
    name: str
    study: StudyFile
    folder: Path  # to which the paths in it are relative
    author: Author


class _Cell(NamedTuple):
    """One of the listed arms on one game, with one value of each key of the grid."""

    place: int  # of the arm in its list
    entry: ArmEntry
    game: str  # its name, if there are several
    levels: Mapping[str, str]  # for each key that has several values
    experiment: Experiment


def design_ablation(
    files: Sequence[str | Path] = (),
    *,
    experiment: str | Path | None = None,
    grid: Mapping[str, Any] | None = None,
    test: Mapping[str, Any] | None = None,
    measure: str | None = None,
    seeds: Seeds | None = None,
    proofs: int | None = None,
    full: bool = False,
) -> Design:
    """Reads the arguments of `ablate`. `files` is one study, or else a file for each arm."""
    source = _source(files)
    study = source.study
    cells = _cells(source, experiment, {str(key): values for key, values in (grid or {}).items()})
    experiments = with_notes([cell.experiment for cell in cells])
    # These hold even for a study that has begun. The rest wait until its folder has been seen.
    problems = refusals(experiments, has_begun=True)
    if problems:
        raise InputError(problems[0])
    cells = [
        cell._replace(experiment=noted) for cell, noted in zip(cells, experiments, strict=True)
    ]

    main = _measure_key(measure or study.measure)
    measures = [key for key in map(_measure_key, study.measures) if key]
    proved = _proofs(study.proofs if proofs is None else proofs, {main, *measures})
    arms = _arms(cells, seeds, study.seeds, proved)
    require_comparable(arms)
    arms = ending_by_budget(arms)
    problems = [problem for arm in arms for problem in conflicts(arm.experiment)]
    sweeps = [sweep | plain(test or {}) for sweep in study.test]
    design = Design(
        name=source.name,
        arms=arms,
        tests=swept_tests(arms[0].experiment.game, sweeps),
        measure=main,
        measures=measures,
        full=full or study.full,
        baselines=study.baselines,
        title=printable(str(study.title or "")),
        notes=study.notes,
        refusals=[*refusals(experiments), *needless_arms(arms), *problems],
    )
    design = _with_distinct_tests(design)
    require_usable(design)
    if design.baselines:
        from harness.optional.baselines.untrained import require_baselines

        require_baselines(design)
    return design


def _measure_key(given: str | None) -> str | None:
    """`evaluate` has another name for the unseen score."""
    return UNSEEN_SCORE if given == "mean_score" else given


def _proofs(given: int | None, measures: Collection[str | None]) -> int:
    """A proof takes longer than a run of the paper's experiment, so it waits to be asked for."""
    if given is None:
        return MAX_RUNS if any(key in measures for key in PROOF_KEYS) else 0
    require_between("--proofs", given, 0, MAX_RUNS)
    return given


def _source(files: Sequence[str | Path]) -> _Source:
    path = _study_path(files[0]) if len(files) == 1 else None
    if path:
        name = path.resolve().parent.name if path.name == STUDY_FILE else path.stem
        return _Source(
            name, validate(StudyFile, read_yaml(path), path), path.parent, Author.USERS_FILE
        )
    study = StudyFile(arms=[_entry(str(file)) for file in files])
    return _Source("ablation", study, HERE, Author.OPTIONS)


def _cells(source: _Source, experiment: str | Path | None, grid: Mapping[str, Any]) -> list[_Cell]:
    """Every combination of game, arm and grid values. `grid` has those that were typed."""
    study = source.study
    given = {**study.grid, **grid}
    axes = {key: _values(values) for key, values in given.items()}
    entries = study.arms or [ArmEntry()]
    games = study.games or [Entry()]
    sizes = [len(values) for values in axes.values()]
    require_between(
        "the number of arms", math.prod([len(games), len(entries), *sizes]), 1, MAX_ARMS
    )
    if study.games and "env" in axes:
        raise InputError("the study lists its games, so it takes no env; edit games: in its file")
    if experiment and all(arm.experiment or game.experiment for game in games for arm in entries):
        raise InputError("--experiment would have no effect, as every arm has its own; remove it")
    labels = {key: _labels(key, values) for key, values in axes.items() if len(values) > 1}
    envs = [label.removeprefix("env=") for label in labels.pop("env", [])]
    shape = [_ANY_SHAPE] if envs or len(games) > 1 else []

    in_source = partial(Layer, author=source.author, folder=source.folder)
    cells = []
    for game, (place, entry) in product(games, enumerate(entries)):
        for choices in product(*map(range, sizes)):
            chosen = dict(zip(axes, choices, strict=True))
            values = {key: axes[key][index] for key, index in chosen.items()}
            layers = [
                in_source(study.settings | game.options() | entry.options()),
                in_source({key: values[key] for key in axes if key not in grid}),
                Layer({key: values[key] for key in grid}),
            ]
            if any(top_key(key) == "seed" for layer in layers for key in layer.values):
                raise InputError("a study chooses its runs' seeds; use --seeds, not seed")
            file = _experiment(source, entry, game, experiment, default_name(layers))
            name = envs[chosen["env"]] if envs else game.label()
            levels = {key: labels[key][chosen[key]] for key in labels}
            cells.append(_Cell(place, entry, name, levels, load_shared(file, *shape, *layers)))
    names = envs or [game.label() for game in games]
    require_distinct(names, "games")
    return _titled(sorted(cells, key=lambda cell: names.index(cell.game)), games)


def _experiment(
    source: _Source, arm: Entry, game: Entry, asked: str | Path | None, usual: str
) -> ExperimentFile:
    if arm.experiment and game.experiment:
        raise InputError(
            f"both the arm {arm.label()} and the game {game.label()} name an experiment; "
            "give the arm only its changes, under set:"
        )
    own = arm.experiment or game.experiment
    if asked and not own:
        return find_experiment(asked)
    return find_experiment(own or source.study.experiment or usual, source.folder)


def _titled(cells: Sequence[_Cell], games: Sequence[Entry]) -> list[_Cell]:
    """A listed game that has no name goes by its title, unless another has that title too."""
    titles = {cell.game: cell.experiment.game.title for cell in cells}
    taken = [*titles.values(), *(game.label() for game in games if game.name is not None)]
    unnamed = [game.label() for game in games if game.name is None and game.label() in titles]
    names = {label: titles[label] for label in unnamed if taken.count(titles[label]) == 1}
    if len(titles) == 1:
        return [cell._replace(game="") for cell in cells]
    return [cell._replace(game=printable(names.get(cell.game, cell.game))) for cell in cells]


def _labels(key: str, values: Sequence[Any]) -> list[str]:
    """Two functions may have one name, as lambdas do. Their places then tell them apart."""
    labels = [printable(setting_label(key, value)) for value in values]
    return [
        f"{label} ({index + 1})" if label in labels[:index] and callable(values[index]) else label
        for index, label in enumerate(labels)
    ]


def _arms(
    cells: Sequence[_Cell], seeds: Seeds | None, usual_seeds: Seeds, proofs: int
) -> list[Arm]:
    arms = []
    for cell in _merged(cells):
        entry = cell.entry
        experiment = cell.experiment
        name = ", ".join(filter(None, [entry.label(), *cell.levels.values()])) or experiment.name
        listed = entry.levels or {LISTED: entry.label() or cells[0].experiment.name}
        levels = {factor: printable(str(level)) for factor, level in listed.items()}
        levels |= cell.levels
        if cell.game:
            levels[GAME] = cell.game
        if seeds is not None:
            chosen = seed_range(seeds)
        else:
            chosen = seed_range(usual_seeds if entry.seeds is None else entry.seeds, "seeds")
        arms.append(Arm(printable(name), experiment, chosen, levels, proofs))
    return arms


def _merged(cells: Sequence[_Cell]) -> list[_Cell]:
    """Makes one of any cells that differ only in a key which they leave to other cells to use."""
    in_vain = unused_by_all([cell.experiment for cell in cells])
    groups: dict[tuple[object, ...], list[_Cell]] = defaultdict(list)
    for cell in cells:
        levels = used_settings(cell.experiment, cell.levels)
        levels |= {key: level for key, level in cell.levels.items() if top_key(key) in in_vain}
        groups[cell.game, cell.place, *levels.items()].append(cell)
    merged = []
    for first, *others in groups.values():
        shared = {
            key: level
            for key, level in first.levels.items()
            if all(other.levels[key] == level for other in others)
        }
        copies = 1 + sum(other.levels == first.levels for other in others)  # which are refused
        merged += [first._replace(levels=shared)] * copies
    return merged


def _with_distinct_tests(design: Design) -> Design:
    """Also refuses a test that does not fit an arm, which must not wait for the training."""
    tests = []
    played = []
    try:
        for changes in design.tests:
            on_each_game = design.on_each_game(changes)
            if on_each_game not in played:
                tests.append(changes)
                played.append(on_each_game)
    except InputError as error:
        raise InputError(f"test: {error}") from None
    for arm in design.arms:
        game = arm.experiment.game
        first = played[0][arm.game]
        for test in (on_own_game(first, game), first):
            holdout_of(test, game).scenarios()
    return replace(design, tests=tests)


def _values(given: Any) -> Sequence[Any]:
    if isinstance(given, range):
        return given  # it may be too long to list
    values = plain(given)
    return values if isinstance(values, list) else [values]


def _is_yaml(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")


def _study_path(name: str | Path) -> Path | None:
    shipped = shipped_files().get(str(name))
    if shipped and shipped.kind is STUDY:
        return shipped.path
    if (Path(name) / STUDY_FILE).is_file():
        return Path(name) / STUDY_FILE
    # An experiment has none of a study's keys. Any of them marks the file as a study.
    is_study = _is_yaml(name) and set(read_yaml(Path(name))) & set(StudyFile.key_names())
    return Path(name) if is_study else None


def _entry(file: str) -> ArmEntry:
    if _is_yaml(file) or file in EXPERIMENT_NAMES:
        return ArmEntry(experiment=file)
    if not Path(file).suffix and not Path(file).exists():
        known = shipped_files()
        if file in known and known[file].kind is STUDY:
            raise InputError(f"{file} is a whole study, so it cannot be an arm; give it alone")
        if f"{file}.ini" in known:
            raise InputError(unknown("study or file", file, [f"{file}.ini"]))
        raise InputError(unknown_name("study or file", file, known))
    return ArmEntry(neat_config=file)
