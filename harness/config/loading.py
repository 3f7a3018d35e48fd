"""Resolves layers of settings, once, into a frozen `Experiment`.

1. `layers.py` reads the experiment's file and those it extends. The user's options go on top.
   (For `train --from RUN` with no experiment named, that file is the run's own.)
2. A `Draft` piles them up, and records who set each key. A key of the INI, in any layer, is a
   change to whichever INI file is named in the end.
3. The optimiser is chosen, and the keys that it cannot take are taken out.
4. `fitting.py` adds layers that make the sensors, the INI and any starting networks agree. They
   never replace a key that the user set. docs/guide/winners.md says what `--from` brings.
5. Each key is checked by its owner: the game, the optimiser, the plan or the INI's schema.

The caller then asks `unused.py` and `conflicts` whether the keys make sense together.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from harness.config.classes import NeatClass, collect_parameters
from harness.config.experiment import MAX_GENERATIONS, ROLES, Experiment, LeftOut, Plan
from harness.config.fitting import Fitted, fit, ini_path
from harness.config.functions import Function
from harness.config.ini_schema import CLASS_SECTIONS, SECTION_OF
from harness.config.layers import (
    Draft,
    ExperimentFile,
    Layer,
    file_layers,
    find_experiment,
    home_key,
)
from harness.config.shipped import DEFAULT_EXPERIMENT, EXPERIMENT_NAMES
from harness.config.unused import refusal
from harness.core.game import Game, Scenario
from harness.errors import InputError, RunError, unknown
from harness.files.reading import printable
from harness.games import game_type, require_engine
from harness.optimisers import DEFAULT_OPTIMISER, optimiser_types
from harness.optimisers.genomes import has_time_constants
from harness.optimisers.settings import OptimiserSettings
from harness.runs.start import game_name_of
from harness.schema import refuse_unknown_keys, validate

MAX_SCENARIOS = 1000
Named = TypeVar("Named", bound=Function)
# The keys that are not plain values, and so not in the plan.
_BUILT_KEYS = ("name", "scenarios", "goal", "fitness", "combine", "from", "neat_config")

# A shipped name, a path, a file that has been found already, or None for the default.
ExperimentName = str | Path | ExperimentFile | None


def load_experiment(name: ExperimentName, *options: Layer, with_ini: bool = True) -> Experiment:
    """The named experiment with the options laid over it, in their order.

    With no name it is the default, moved to the game of any network that it starts from. Without
    `with_ini` it has neither an INI nor a start, for a caller who has a training loop already.

    Raises:
        InputError: A file or a key is wrong.
    """
    file = name or default_name(options)
    if not isinstance(file, ExperimentFile):
        file = find_experiment(file)
    has_options = any(layer.values for layer in options)
    source = f"{file.path} with your options" if has_options else str(file.path)
    from_files = file_layers(file)
    draft = Draft(source, [*from_files, *options])

    known = _known_keys(draft)
    left_out = {}
    may_be_for_a_class = draft.values.keys() - (known - CLASS_SECTIONS.keys())
    if may_be_for_a_class and draft.values.get("neat_config") and with_ini:
        left_out = collect_parameters(draft, ini_path(draft), known)
    _refuse_unknown_keys(draft, known)
    optimiser_name = _optimiser_name(draft, from_files)
    left_out |= _take_out_foreign_keys(draft, optimiser_name)
    kind = optimiser_types()[optimiser_name]
    game = draft.game()
    optimiser = validate(kind, _only(draft, kind.key_names()), source)
    for key in ("scenarios", *kind.required_keys):
        is_needed = with_ini or key != "neat_config"
        if is_needed and not draft.values.get(key):
            raise InputError(f"{source}: {key} is missing; add it, or start with 'extends: paper'")

    fitted = Fitted(game)
    if with_ini and draft.values.get("neat_config"):
        fitted = fit(draft, game, optimiser, follows_start=not name)
    plan = _plan(draft, optimiser_name, fitted.ini_seed)
    require_engine(fitted.game, plan.engine)
    if optimiser.learns_by_playing and plan.engine != "fast":
        raise InputError(
            f"{source}: {optimiser_name} trains on the fast engine; evaluate it on others"
        )
    title = draft.values.get("name")
    return Experiment(
        name=printable(file.path.stem if title in (None, "") else str(title)),
        game=fitted.game,
        plan=plan,
        optimiser=optimiser,
        scenarios=_scenarios(draft, "scenarios", fitted.game),
        goal=_scenarios(draft, "goal", fitted.game),
        fitness=_function(draft, "fitness", Function) if "fitness" in draft.values else None,
        combine=_combine(draft),
        ini=fitted.ini,
        start=fitted.start,
        classes=_classes(draft, optimiser, fitted.ini) if with_ini else (),
        set_by=draft.set_by,
        left_out=left_out,
        notes=fitted.notes,
    )


def conflicts(experiment: Experiment) -> list[str]:
    """A refusal for each value with which a new run could not do what was asked."""
    problems = []
    networks = experiment.plan.networks
    starters = len(experiment.start.networks) if experiment.start else 0
    if networks and networks < experiment.pop_size:
        problems.append("networks is below pop_size; raise it")
    elif networks and networks < starters:
        problems.append(f"networks is below the {starters} that it starts from; raise it")
    if has_time_constants(experiment.ini):
        problems.append(
            "the time_constant keys are for a CTRNN, which is not trained here. Remove them for "
            "an ordinary network, or play a CTRNN through harness.Task in your own script"
        )
    too_large = experiment.optimiser.size_problem(experiment.setup())
    if too_large:
        problems.append(too_large)
    return [f"{experiment.name}: {problem}" for problem in problems]


def default_name(options: Sequence[Layer]) -> str:
    """`paper`, unless the options give an `env`, or a game that has an experiment of its name."""
    for layer in options:
        if "env" in layer.values:
            return "gymnasium"
        start = layer.values.get("from")
        game = layer.values.get("game") or (start and game_name_of(start))
        if game in EXPERIMENT_NAMES:
            return str(game)
    return DEFAULT_EXPERIMENT


def _known_keys(draft: Draft) -> set[str]:
    """All that an experiment can have. It refuses an added optimiser with another part's key."""
    game = game_type(draft.values, draft.source)
    general = {"game", *_BUILT_KEYS, *Plan.key_names(), *SECTION_OF, *game.key_names()}
    general.update(ROLES, map(home_key, ROLES))
    valid = set(general)
    for name, kind in optimiser_types().items():
        taken = sorted(general.intersection(kind.key_names()))
        if taken:
            raise RunError(f"the optimiser {name} has a key that is in use: rename {taken[0]}")
        valid.update(kind.key_names())
    return valid


def _refuse_unknown_keys(draft: Draft, valid: Collection[str]) -> None:
    try:
        refuse_unknown_keys(draft.values, valid)
    except ValueError as error:
        key = next(key for key in draft.values if key not in valid)
        spellings = " or ".join(f"{own}.{key}" for own in draft.class_names)
        hint = f" (if it is for your class, write {spellings})" if spellings else ""
        raise InputError(f"{draft.source}: {error}{hint}") from None


def _optimiser_name(draft: Draft, from_files: Sequence[Layer]) -> str:
    """The optimiser that the `optimiser` key names, or else one that has a block in a file."""
    types = optimiser_types()
    name = draft.values.get("optimiser")
    if name is None:
        blocks = [kind for kind in types if any(layer.values.get(kind) for layer in from_files)]
        return blocks[0] if blocks else DEFAULT_OPTIMISER
    if str(name) not in types:
        raise InputError(f"{draft.source}: optimiser: {unknown('optimiser', name, types)}")
    return str(name)


def _take_out_foreign_keys(draft: Draft, name: str) -> dict[str, LeftOut]:
    """Removes the keys that this optimiser cannot take, and returns those that the user set.

    Another optimiser's own keys simply go, if they were inherited. But an experiment that is
    built on a general key, such as `counterexamples`, would not be the same one without it.
    """
    kind = optimiser_types()[name]
    taken = {*kind.required_keys, *kind.optional_keys, *kind.key_names()}
    general = {*OptimiserSettings.required_keys, *OptimiserSettings.optional_keys}
    kinds = optimiser_types().values()
    others = {key for other in kinds for key in (*other.key_names(), *other.optional_keys)}
    removed = {key: draft.values.pop(key, None) for key in sorted((general | others) - taken)}
    if "neat_config" not in taken:
        removed |= draft.ini_changes
    left_out = {}
    reason = f"{name} does not use it"
    for key, value in removed.items():
        if value is not None and draft.is_given(key):
            left_out[key] = LeftOut(value, reason)
        elif value is not None and key in general:
            raise InputError(f"{draft.source}: {refusal(key, reason)}")
    return left_out


def _plan(draft: Draft, optimiser: str, ini_seed: int | None) -> Plan:
    values = {"seed": ini_seed, **_only(draft, Plan.key_names()), "optimiser": optimiser}
    plan = validate(Plan, values, draft.source)
    if plan.networks and draft.is_given("networks") and not draft.is_given("generations"):
        # Every generation plays a network, so this lifts the limit on generations.
        return plan.model_copy(update={"generations": min(plan.networks, MAX_GENERATIONS)})
    return plan


def _only(draft: Draft, keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in draft.values.items() if key in keys}


def _scenarios(draft: Draft, key: str, game: Game) -> list[Scenario]:
    listed = draft.values.get(key) or []
    if not isinstance(listed, list) or len(listed) > MAX_SCENARIOS:
        raise InputError(f"{draft.source}: {key} should be a list of at most {MAX_SCENARIOS:,}")
    return [game.scenario(entry, f"{draft.source}: {key}.{at}") for at, entry in enumerate(listed)]


def _combine(draft: Draft) -> Function | Literal["min"] | None:
    given = draft.values.get("combine")
    if given in (None, {"function": None}, {"function": "mean"}):
        return None
    if given == {"function": "min"}:
        return "min"
    function = draft.values["combine"].get("function")
    if isinstance(function, str) and function.isidentifier():
        raise InputError(
            f"{draft.source}: combine is mean or min, with no parameters, or file.py:function"
        )
    return _function(draft, "combine", Function)


def _classes(
    draft: Draft, optimiser: OptimiserSettings, ini: Mapping[str, Any]
) -> tuple[Function, ...]:
    keys = draft.class_names
    if keys and optimiser.class_problem():
        raise InputError(f"{draft.source}: {optimiser.class_problem()}")
    return tuple(replace(_function(draft, key, NeatClass), ini=ini) for key in keys)


def _function(draft: Draft, key: str, kind: type[Named]) -> Named:
    parameters = dict(draft.values[key])
    if "function" not in parameters:
        raise InputError(f"{draft.source}: {key}.function is missing; write module:function")
    function = parameters.pop("function")
    named_in = draft.named_in(key)
    # Where some code lay says nothing of code that has been named elsewhere.
    is_same_code = draft.named_in(home_key(key)) == named_in
    home = draft.values.get(home_key(key)) if is_same_code else None
    return kind.locate(ROLES[key], function, parameters, named_in, home and str(home))
