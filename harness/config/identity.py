"""The settings that must not change when work goes on in a folder, and how two such sets differ."""

import hashlib
from collections.abc import Mapping
from typing import Any

from harness.config.experiment import Experiment
from harness.config.layers import home_key
from harness.games import game_type
from harness.naming import short_name
from harness.optimisers import DEFAULT_OPTIMISER, optimiser_types, recorded_optimiser
from harness.optimisers.settings import OptimiserSettings

HELPER_CODE = "the code in "  # followed by a file's name
MAX_NAMED_CHANGES = 5
Identity = Mapping[str, Any]


def identity(experiment: Experiment) -> dict[str, Any]:
    """Each setting under its `--set` name, and a digest of each piece of the user's code."""
    settings = _flattened({**experiment.as_data(), **experiment.ini})
    del settings["name"]
    del settings["generations"]
    # The code counts by its text, wherever it lies.
    settings.pop("env_digest", None)
    for key in experiment.codes:
        settings.pop(home_key(key), None)
        name = key if key in settings else f"{key}.function"
        settings[name] = short_name(settings[name])
    for file, text in experiment.code_files.items():
        settings[HELPER_CODE + file] = hashlib.sha256(text).hexdigest()[:12]
    if experiment.start:
        settings["from"] = experiment.start.description()
    return settings


def with_defaults(settings: Identity) -> dict[str, Any]:
    """Fills in the keys that an identity may lack, as when they were added after it was made."""
    name = recorded_optimiser(settings)
    filled = {"optimiser": name, "combine": "mean", "champion": "fittest"}
    for optimiser in (DEFAULT_OPTIMISER, name):
        filled |= optimiser_types().get(optimiser, OptimiserSettings).defaults()
    game = game_type(settings, "its settings")
    return game.comparable(filled | dict(settings))


def differences(before: Identity, now: Identity) -> str:
    """In words, the changes that keep work from going on. It is empty if there are none."""
    before = with_defaults(before)
    now = with_defaults(now)
    # A file is gained or lost only by an edit to another, and older records lack some.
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
