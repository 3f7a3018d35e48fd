"""From an experiment's name or file, plus the user's options, to a checked `Experiment`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.config.draft import HERE, SCENARIOS, Draft, find_yaml
from harness.config.experiment import MAX_GENERATIONS, Experiment, Plan
from harness.config.fitting import fit_ini, fit_start
from harness.config.functions import Function
from harness.config.ini_schema import SECTION_OF
from harness.core.game import Game, Scenario
from harness.errors import InputError, UnusedKeyError, unknown
from harness.files.reading import plain, printable
from harness.games import split_game
from harness.schema import validate

DEFAULT_EXPERIMENT = "paper"
MAX_SCENARIOS = 1000
_FILE_KEYS = ("name", "scenarios", "goal", "fitness", "combine", "from", "neat_config")
_NEAT_PLAN = ("champion", "optimiser", "networks", "stop_when_passing", "counterexamples")
_NEAT_KEYS = ("fitness", "combine", "from", "neat_config", "goal", "breeding", *_NEAT_PLAN)


def load_experiment(
    name: str | Path = DEFAULT_EXPERIMENT, *layers: tuple[Mapping[str, Any], Path], ini: bool = True
) -> Experiment:
    """Each layer is `--set` values, with the folder that paths among them are relative to."""
    path = find_yaml(name, "experiment", SCENARIOS)
    draft = Draft()
    draft.read(path)
    for settings, folder in layers:
        draft.update(settings, folder)
    source = f"{path} with your options" if any(given for given, _ in layers) else str(path)

    game, rest = split_game(draft.data, [*_FILE_KEYS, *Plan.key_names(), *SECTION_OF], source)
    if rest.get("dqn"):
        _refuse_neat_keys(rest, draft, source)
    plan = validate(Plan, {key: rest[key] for key in rest if key not in _FILE_KEYS}, source)
    if plan.networks and "generations" not in draft.users and "networks" in draft.users:
        plan = plan.model_copy(update={"generations": min(plan.networks, MAX_GENERATIONS)})
    game.check_engine(plan.engine)
    title = printable(str(rest.get("name") if rest.get("name") not in (None, "") else path.stem))

    for key in ("scenarios", "fitness", "neat_config")[: 1 if plan.dqn else 2 + ini]:
        if not rest.get(key):
            raise InputError(f"{source}: {key} is missing; add it, or start with 'extends: paper'")
    scenarios, goal = (_scenarios(game, rest, key, source) for key in ("scenarios", "goal"))
    experiment = Experiment(title, game, plan, scenarios, goal, None, {}, given=draft.users)
    if plan.dqn:
        if plan.engine != "fast":
            raise InputError(f"{source}: a DQN trains on the fast engine; evaluate it on others")
        return experiment
    experiment = replace(experiment, fitness=_function("fitness", draft, source))
    if rest.get("combine") == {"function": "min"}:
        experiment = replace(experiment, combine="min")
    elif rest.get("combine") not in (None, {"function": "mean"}, {"function": None}):
        experiment = replace(experiment, combine=_function("combine", draft, source))
    if not ini:
        return experiment
    start = None
    if rest.get("from"):
        game, start = fit_start(game, draft, is_named=str(name) != DEFAULT_EXPERIMENT)
    game, neat, notes = fit_ini(game, draft)
    if start and start.networks[0].recurrent == neat["feed_forward"]:
        raise InputError(f"{source}: feed_forward must be as in {start.origin}; remove it")
    ini_seed = neat.pop("seed")
    experiment = replace(experiment, game=game, neat=neat, start=start, notes=notes)
    return experiment.planned(seed=ini_seed) if plan.seed is None else experiment


def _refuse_neat_keys(data: Mapping[str, Any], draft: Draft, source: str) -> None:
    """For a DQN. If the keys are the experiment's own, it is `dqn` that does not belong."""
    unused = [key for key in _NEAT_KEYS if data.get(key)] + list(draft.ini_overrides)
    if unused:
        problem = f"{source}: {unused[0]} is for NEAT, but this trains a DQN; remove it"
        is_made_for_neat = not draft.users.issuperset(unused)
        raise UnusedKeyError(problem, "dqn" if is_made_for_neat else unused[0])


def options_layer(
    settings: Mapping[str, Any] | None, **options: object
) -> tuple[dict[str, Any], Path]:
    """Options such as `--seed` are short for `--set`. Those left out are None."""
    layer = plain(dict(settings or {}))
    for key, value in plain(options).items():
        if value is not None:
            if key in layer and layer[key] != value:
                raise InputError(f"{key} is given both as an option and with --set; keep one")
            layer[key] = value
    return layer, HERE


def apply_options(game: Game, settings: Mapping[str, object]) -> tuple[Game, dict[str, object]]:
    """The game with its own keys changed, and the keys that are for a scenario."""
    given = plain(settings)
    wired: dict[str, object] = {key: given.pop(key) for key in ("game", "sensors") if key in given}
    if wired.pop("game", game.name) != game.name or game.changed(wired) != game:
        raise InputError(f"this network plays {game.name}, wired to: {', '.join(game.labels)}")
    own = set(game.key_names()) - {"sensors"}
    valid = own | set(game.scenario_type.key_names()) - {"weight"}
    for key in given.keys() - valid:
        raise InputError(f"options for {game.name}: {unknown('option', key, valid)}")
    changed = game.changed({key: given[key] for key in given if key in own})
    return changed, {key: given[key] for key in given if key not in own}


def _scenarios(game: Game, data: Mapping[str, Any], key: str, source: str) -> list[Scenario]:
    listed = data.get(key) or []
    if not isinstance(listed, list) or len(listed) > MAX_SCENARIOS:
        raise InputError(f"{source}: {key} should be a list of at most {MAX_SCENARIOS:,}")
    return [game.scenario(each, f"{source}: {key}.{index}") for index, each in enumerate(listed)]


def _function(role: str, draft: Draft, source: str) -> Function:
    parameters = dict(draft.data[role])
    if "function" not in parameters:
        raise InputError(f"{source}: {role}.function is missing; write module:function")
    function = parameters.pop("function")
    if role == "combine" and isinstance(function, str) and function.isidentifier():
        raise InputError(
            f"{source}: combine is mean or min, with no parameters, or file.py:function"
        )
    return Function.locate(role, function, parameters, draft.folders[role])
