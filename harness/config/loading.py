"""From an experiment's name or file, plus the user's options, to a checked `Experiment`."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from harness.config.experiment import MAX_GENERATIONS, Experiment, Plan
from harness.config.functions import Function
from harness.config.ini import ini_key, load_ini
from harness.config.ini_schema import SECTION_OF
from harness.config.start import Start, merged_sensors, read_start
from harness.core.game import Game, Scenario
from harness.errors import InputError, unknown
from harness.files.reading import MAX_NESTING, plain, printable, read_yaml, shipped
from harness.games import split_game
from harness.schema import validate

DEFAULT_EXPERIMENT = "paper"
MAX_SCENARIOS = 1000
SCENARIOS = shipped("scenarios")
NEAT_CONFIGS = shipped("neat_configs")
HERE = Path()
_NEAT_KEYS = (
    "fitness",
    "combine",
    "from",
    "champion",
    "optimiser",
    "networks",
    "neat_config",
    "goal",
    "stop_when_passing",
    "counterexamples",
)
# The INI keys that shape a first generation, or end a run.
_STARTING = re.compile(
    "^(pop|num|feed|initial|fitness|no_fit|seed)|_init_|_(value|default|options)$"
)
_MAY_BE_IDLE = (
    "champion",
    "goal",
    "stop_when_passing",
    "counterexamples",
    "validation_draws",
    "scenarios",
)
_FILE_KEYS = ("name", "scenarios", "goal", "fitness", "combine", "from", "neat_config")
_FUNCTIONS = ("fitness", "combine")


def find_yaml(name: str | Path, kind: str, ours: Path, folder: Path = HERE) -> Path:
    """A shipped file by its bare name, or else the user's, relative to `folder`."""
    names = [path.stem for path in ours.glob("*.yaml")]
    if str(name) in names:
        return ours / f"{name}.yaml"
    path = folder / Path(name).expanduser()
    if not path.suffix and not path.exists():
        raise InputError(unknown(kind, str(name), names))
    return path


def load_experiment(
    name: str | Path = DEFAULT_EXPERIMENT, *layers: tuple[Mapping[str, Any], Path], ini: bool = True
) -> Experiment:
    """Each layer is `--set` values, with the folder that paths among them are relative to."""
    path = find_yaml(name, "experiment", SCENARIOS)
    draft = _Draft()
    draft.read(path)
    for settings, folder in layers:
        # A new function drops the old one's parameters, so it must be set before its own.
        for key in sorted(
            settings, key=lambda key: key.removesuffix(".function") not in _FUNCTIONS
        ):
            draft.set(key, plain(settings[key]), folder)
    source = f"{path} with your options" if any(given for given, _ in layers) else str(path)

    game, rest = split_game(draft.data, [*_FILE_KEYS, *Plan.key_names(), *SECTION_OF], source)
    plan = validate(Plan, {key: rest[key] for key in rest if key not in _FILE_KEYS}, source)
    if plan.networks and "generations" not in draft.users and "networks" in draft.users:
        plan = plan.model_copy(update={"generations": min(plan.networks, MAX_GENERATIONS)})
    game.check_engine(plan.engine)
    title = printable(str(rest.get("name") if rest.get("name") not in (None, "") else path.stem))

    for key in ("scenarios", "fitness", "neat_config")[: 1 if plan.dqn else 2 + ini]:
        if not rest.get(key):
            raise InputError(f"{source}: {key} is missing; add it, or start with 'extends: paper'")
    scenarios, goal = (_scenarios(game, rest, key, source) for key in ("scenarios", "goal"))
    if plan.dqn:
        if unused := [key for key in _NEAT_KEYS if rest.get(key)] + list(draft.ini_overrides):
            raise InputError(f"{source}: {unused[0]} is for NEAT, but this trains a DQN; remove it")
        if plan.engine != "fast":
            raise InputError(f"{source}: a DQN trains on the fast engine; evaluate it on others")
        return Experiment(title, game, plan, scenarios, goal, None, {}, given=draft.users)
    fitness = _function("fitness", draft, source)
    combine: Function | Literal["min"] | None = None
    if rest.get("combine") not in (None, {"function": "mean"}, {"function": None}):
        is_min = rest["combine"] == {"function": "min"}
        combine = "min" if is_min else _function("combine", draft, source)
    if not ini:
        return Experiment(
            title, game, plan, scenarios, goal, fitness, {}, combine, given=draft.users
        )
    start = None
    if rest.get("from"):
        game, start = _fit_start(game, draft, is_named=str(name) != DEFAULT_EXPERIMENT)
    game, neat, notes = _fit_ini(game, draft)
    if start and start.networks[0].recurrent == neat["feed_forward"]:
        raise InputError(f"{source}: feed_forward must be as in {start.origin}; remove it")
    ini_seed = neat.pop("seed")
    experiment = Experiment(
        title,
        game,
        plan,
        scenarios,
        goal,
        fitness,
        neat,
        combine,
        start,
        notes=notes,
        given=draft.users,
    )
    return experiment.planned(seed=ini_seed) if plan.seed is None else experiment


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


def apply_options(
    game: Game, settings: Mapping[str, object] | None, **options: object
) -> tuple[Game, dict[str, object]]:
    """The game with its own keys changed, and the keys that are for a scenario."""
    given, _ = options_layer(settings, **options)
    wired: dict[str, object] = {key: given.pop(key) for key in ("game", "sensors") if key in given}
    if wired.pop("game", game.name) != game.name or game.changed(wired) != game:
        raise InputError(f"this network plays {game.name}, wired to: {', '.join(game.labels)}")
    own = set(game.key_names()) - {"sensors"}
    valid = own | set(game.scenario_type.key_names()) - {"weight"}
    for key in given.keys() - valid:
        raise InputError(f"options for {game.name}: {unknown('option', key, valid)}")
    changed = game.changed({key: given[key] for key in given if key in own})
    return changed, {key: given[key] for key in given if key not in own}


def refuse_idle_settings(experiment: Experiment) -> None:
    """For new work only: a run that was started with one of these can still go on."""
    plan, scenarios = experiment.plan, experiment.scenarios
    validates = (
        plan.counterexamples
        or plan.champion == "validation"
        or not all(each.is_fixed for each in scenarios)
    )
    idle = {
        "champion: under counterexamples a proof decides": plan.counterexamples and plan.champion,
        "goal: under counterexamples the goal is a proof": plan.counterexamples and experiment.goal,
        "stop_when_passing: under counterexamples a run stops at a proof": (
            plan.counterexamples and plan.stop_when_passing
        ),
        "stop_when_passing: it is above pop_size": (
            (plan.stop_when_passing or 0) > experiment.neat.get("pop_size", 1)
        ),
        "validation_draws: nothing is drawn at random": not validates,
        "scenarios: a seed is given where nothing is random": any(map(_idle_seed, scenarios)),
        "goal: a seed is given where nothing is random": any(map(_idle_seed, experiment.goal)),
    }
    if (plan.networks or math.inf) < experiment.neat.get("pop_size", 1):
        raise InputError(f"{experiment.name}: networks is below pop_size; raise it")
    if plan.optimiser in ("random", "cma"):
        unused = {
            key for key in experiment.given if key in SECTION_OF and not _STARTING.search(key)
        }
        if experiment.start and plan.optimiser == "cma":  # its steps are as large as a mutation's
            unused -= {"weight_mutate_power", "bias_mutate_power"}
        for key in sorted(unused) + ["from"] * bool(
            experiment.start and plan.optimiser == "random"
        ):
            raise InputError(
                f"{experiment.name}: {key} has no effect on {plan.optimiser}; remove it"
            )
    for problem, found in idle.items():
        if found and any(key in problem for key in {*experiment.given} & set(_MAY_BE_IDLE)):
            raise InputError(f"{experiment.name}: {problem}, so it would have no effect; remove it")


def _idle_seed(scenario: Scenario) -> bool:
    return scenario.seed is not None and scenario.model_copy(update={"seed": None}).is_fixed


class _Draft:
    """An experiment's keys before they are checked, and where its paths are relative to."""

    def __init__(self) -> None:
        self.data: dict[str, Any] = {}
        self.folders: dict[str, Path] = {}
        self.ini_overrides: dict[str, Any] = {}
        self.users: set[str] = set()  # the keys that the user gave, as opposed to our own files

    def read(self, path: Path, depth: int = 0) -> None:
        data = read_yaml(path)
        if (extends := data.pop("extends", None)) is not None:
            if depth == MAX_NESTING:
                raise InputError(f"{path}: extends goes round in a circle; break it")
            parent = find_yaml(str(extends), "experiment", SCENARIOS, path.parent)
            self.read(parent, depth + 1)
            self.data.pop("name", None)
        for key, value in data.items():
            self.set(key, value, path.parent)
        if path.parent == SCENARIOS or any(
            path.with_name(each).exists() for each in ("run.json", "tuning.json")
        ):
            self.users.clear()

    def set(self, name: str, value: Any, folder: Path) -> None:
        self.users.add(ini_key(name) or name.split(".")[0])
        if (key := ini_key(name)) and key != "seed":
            self.ini_overrides[key] = value
            return
        first, *path = (key or name).split(".")
        if not path or name in [f"{each}.function" for each in _FUNCTIONS]:
            self._assign(first, plain(value), folder)
            return
        place, last = self.data.setdefault(first, {}), path.pop()
        try:
            for part in path:
                place = place[int(part) if isinstance(place, list) else part]
            place[int(last) if isinstance(place, list) else last] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{name}: the experiment has no such place (lists count from 0)"
            ) from None

    def _assign(self, key: str, value: Any, folder: Path) -> None:
        if key in _FUNCTIONS and not isinstance(value, dict):
            value = {"function": value}
        old = self.data.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            function = value.get("function", old.get("function"))
            folder = folder if "function" in value else self.folders.get(key, folder)
            value = old | value if function == old.get("function") else value
        self.data[key], self.folders[key] = value, folder


def _scenarios(game: Game, data: Mapping[str, Any], key: str, source: str) -> list[Scenario]:
    listed = data.get(key) or []
    if not isinstance(listed, list) or len(listed) > MAX_SCENARIOS:
        raise InputError(f"{source}: {key} should be a list of at most {MAX_SCENARIOS:,}")
    return [game.scenario(each, f"{source}: {key}.{index}") for index, each in enumerate(listed)]


def _function(role: str, draft: _Draft, source: str) -> Function:
    parameters = dict(draft.data[role])
    if "function" not in parameters:
        raise InputError(f"{source}: {role}.function is missing; write module:function")
    function = parameters.pop("function")
    if role == "combine" and isinstance(function, str) and function.isidentifier():
        raise InputError(
            f"{source}: combine is mean or min, with no parameters, or file.py:function"
        )
    return Function.locate(role, function, parameters, draft.folders[role])


def _fit_start(game: Game, draft: _Draft, is_named: bool) -> tuple[Game, Start]:
    """Where the user has not said otherwise, the game and the INI follow the starting networks."""
    path = draft.folders["from"] / Path(str(draft.data["from"])).expanduser()
    said = {key: v for key, v in game.as_data().items() if is_named or key in draft.users}
    theirs, start = read_start(path, said, alone=draft.data.get("optimiser") == "cma")
    if theirs.name != game.name:
        raise InputError(f"{path} plays {theirs.name}; name an experiment for that game")
    follow = {
        key: getattr(theirs, key) for key in (game.network_keys if is_named else theirs.key_names())
    }
    follow["sensors"] = merged_sensors(game, theirs) if is_named else theirs.sensors
    fixed = draft.users | ({"opening", "tops"} if "level" in draft.users else set())
    game = game.changed({key: v for key, v in follow.items() if key not in fixed and v is not None})
    draft.users.add("sensors")
    draft.ini_overrides.setdefault("num_inputs", len(game.sensors))
    draft.ini_overrides.setdefault("feed_forward", not start.networks[0].recurrent)
    return game, start.rewired(theirs, game)


def _find_ini(name: str, folder: Path) -> Path:
    path = folder / Path(name).expanduser()
    ours = {each.name: each for each in NEAT_CONFIGS.glob("*.ini")}
    return path if path.exists() else ours.get(name, path)


def _fit_ini(game: Game, draft: _Draft) -> tuple[Game, dict[str, Any], list[str]]:
    """Whichever of the sensors and the INI's inputs the user did not name follows the other."""
    ini = _find_ini(str(draft.data["neat_config"]), draft.folders["neat_config"])
    breeds = draft.data.get("optimiser") in (None, "neat")
    neat, notes = load_ini(ini, draft.ini_overrides, breeds), []
    if neat["num_inputs"] != len(game.sensors):
        inputs, order = neat["num_inputs"], [*game.shipped_sensors]
        if "sensors" not in draft.users and inputs <= len(order):
            game = game.changed({"sensors": order[:inputs]})
            notes = [f"{ini.name} has {inputs} inputs, so they are: {', '.join(game.labels)}."]
        elif not {"neat_config", "num_inputs"} & draft.users:
            neat = load_ini(ini, draft.ini_overrides | {"num_inputs": len(game.sensors)}, breeds)
    inputs, outputs = neat["num_inputs"], len(game.output_names)
    if inputs != len(game.sensors):
        raise InputError(
            f"{ini}: num_inputs is {inputs}, but the experiment has {len(game.sensors)} sensors "
            f"({', '.join(game.labels)}); name {inputs} with --set 'sensors=[...]', "
            f"or use --set num_inputs={len(game.sensors)}"
        )
    if neat["num_outputs"] != outputs:
        raise InputError(
            f"{ini}: num_outputs is {neat['num_outputs']}, but {game.name} takes {outputs} "
            f"({', '.join(game.output_names)}); use --set num_outputs={outputs}"
        )
    return game, neat, notes
