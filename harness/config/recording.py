"""An experiment as a run records it.

Its files load again as the same experiment. Its identity is the settings that must not change when
work goes on in a folder.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

import yaml

from harness.config.experiment import EXPERIMENT_FILE, INI_FILE, Experiment, HasCode
from harness.config.ini import ini_text
from harness.config.layers import home_key
from harness.core.game import Mark
from harness.files.reading import Loader
from harness.games import game_type
from harness.naming import short_name
from harness.optimisers import DEFAULT_OPTIMISER, optimiser_types
from harness.optimisers.settings import OptimiserSettings
from harness.runs.formats import START

HELPER_CODE = "the code in "  # followed by a file's name
MAX_NAMED_CHANGES = 5
Identity = Mapping[str, Any]


def experiment_files(
    experiment: Experiment, yaml_name: str = EXPERIMENT_FILE, ini_name: str = INI_FILE
) -> dict[str, str | bytes]:
    """Each file's contents by its name. The YAML file comes last, as it needs the others."""
    data = experiment.as_data(Mark.FOUND)
    for function in experiment.functions:
        if function.code and function.code.module:
            data[home_key(function.key)] = str(function.code.home)
    files: dict[str, str | bytes] = dict(experiment.code_files)
    if experiment.start:
        files[START.name] = experiment.start.text()
    if experiment.ini:
        files[ini_name] = ini_text(experiment.ini)
        data["neat_config"] = ini_name
    files[yaml_name] = yaml_text(data)
    return files


def yaml_text(data: Mapping[str, object]) -> str:
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )


class _Dumper(yaml.SafeDumper):
    """Quotes text such as `1e3`, which we would read back as a number."""

    yaml_implicit_resolvers = Loader.yaml_implicit_resolvers


def identity(experiment: Experiment) -> dict[str, Any]:
    """Each setting under its `--set` name, and a digest of each piece of the user's code."""
    data = experiment.as_data(Mark.FOUND, Mark.PLACE, Mark.LABELS)
    data["optimiser"] = experiment.plan.optimiser
    del data["name"]
    del data["generations"]
    # The code counts by its text, wherever it lies.
    for function in experiment.functions:
        if function.code:
            data[function.key]["function"] = short_name(function.name)
    settings = _flattened({**data, **experiment.ini})
    if isinstance(experiment.game, HasCode):
        settings |= experiment.game.deciding_keys()
    for file, text in experiment.code_files.items():
        settings[HELPER_CODE + file] = hashlib.sha256(text).hexdigest()[:12]
    if experiment.start:
        settings["from"] = experiment.start.description()
    return settings


def with_defaults(settings: Identity) -> dict[str, Any]:
    """Fills in the keys that are recorded only if someone has set them."""
    filled = {"optimiser": DEFAULT_OPTIMISER, "combine": "mean", "champion": "fittest"}
    for optimiser in (DEFAULT_OPTIMISER, settings.get("optimiser", "")):
        filled |= optimiser_types().get(optimiser, OptimiserSettings).defaults()
    game = game_type(settings, "its settings")
    filled |= {key: game.defaults()[key] for key in game.keys_marked(Mark.RARE)}
    return filled | dict(settings)


def differences(before: Identity, now: Identity) -> str:
    """In words, the changes that keep work from going on. It is empty if there are none."""
    before = with_defaults(before)
    now = with_defaults(now)
    # A file is gained or lost only by an edit to another, which is the change to name.
    for key in filter(is_digest, before.keys() ^ now.keys()):
        before[key] = now[key] = None
    if 0 < before.get("networks", 0) <= now.get("networks", 0):  # a budget may grow
        now["networks"] = before["networks"]
    if now.get("no_fitness_termination"):  # and so a threshold may be lifted
        before["no_fitness_termination"] = True
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    phrases = [_change(key, before.get(key), now.get(key)) for key in changed[:MAX_NAMED_CHANGES]]
    if len(changed) > MAX_NAMED_CHANGES:
        phrases.append(f"and {len(changed) - MAX_NAMED_CHANGES} more")
    return "; ".join(phrases)


def is_digest(key: str) -> bool:
    """Whether this key of an identity stands for code, so that its value tells a reader nothing."""
    return key.startswith(HELPER_CODE)


def _change(key: str, before: object, now: object) -> str:
    if is_digest(key):
        return f"{key} has changed"
    return f"{key} was {before} and is now {now}"


def _flattened(data: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys with dots between. A list of mappings, such as the scenarios, is numbered."""
    flat: dict[str, Any] = {}
    for key, value in data.items():
        lists_mappings = isinstance(value, list) and value and isinstance(value[0], dict)
        if lists_mappings and key != "sensors":
            value = dict(enumerate(value))
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = list(value) if isinstance(value, tuple) else value
    return flat
