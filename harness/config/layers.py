"""Settings come in layers: experiment files, the base first, and then the user's options.

A later layer wins. A `Draft` piles them up, and records who set each key.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.ini import ini_key, is_ini
from harness.config.ini_schema import CLASS_SECTIONS
from harness.config.shipped import DEFAULT_EXPERIMENT, EXPERIMENT_NAMES, SCENARIOS, shipped_files
from harness.core.game import Game, Mark
from harness.errors import InputError, unknown
from harness.files.reading import COMPRESSED, PICKLES, plain, read_bytes, read_yaml
from harness.files.shell import command, quoted
from harness.games import expanded, game_type
from harness.naming import short_name
from harness.runs import upgrades
from harness.runs.champion import MAX_BYTES

HERE = Path()
FUNCTION_KEYS = ("fitness", "combine", *CLASS_SECTIONS)  # each names code, and has parameters


class Author(Enum):
    """Who set a key. What a user sets is honoured or refused, and the rest may give way."""

    SHIPPED = auto()  # one of our own experiments
    EARLIER_RUN = auto()  # the folder of a run that is resumed or started from
    USERS_FILE = auto()
    OPTIONS = auto()  # the command line, or a call's keywords
    FITTING = auto()  # we did, so that the sensors, the INI and any starting networks agree

    @property
    def is_user(self) -> bool:
        return self in (Author.USERS_FILE, Author.OPTIONS)


class Layer(NamedTuple):
    """Some keys with their values, spelt as `--set` takes them."""

    values: Mapping[str, Any]
    author: Author = Author.OPTIONS
    folder: Path = HERE  # paths among the values are relative to this


class ExperimentFile(NamedTuple):
    """An experiment's YAML file, and whose it is."""

    path: Path
    author: Author


def _find_yaml(name: str | Path, folder: Path) -> Path:
    """One of our experiments by its bare name, or else the user's, relative to `folder`."""
    if str(name) in EXPERIMENT_NAMES:
        return SCENARIOS / f"{name}.yaml"
    path = folder / Path(name).expanduser()
    _refuse_other_kinds(path)
    if not path.suffix and not path.exists():
        raise InputError(unknown_name("experiment", str(name), EXPERIMENT_NAMES))
    return path


def _refuse_other_kinds(path: Path) -> None:
    """Names what belongs elsewhere, where reading it as YAML would only puzzle."""
    if is_ini(path):
        raise InputError(f"{path} is an INI file, not a YAML experiment; give it as neat_config")
    if path.is_dir():
        inside = ", ".join(map(quoted, sorted(path.glob("*.yaml")))) or "it has none"
        raise InputError(f"{path} is a folder; name a YAML file in it: {inside}")
    if path.is_file() and path.suffix.lower() not in (".yaml", ".yml"):
        content = read_bytes(path, MAX_BYTES)
        if content.startswith((*PICKLES, COMPRESSED)) or b'"connections"' in content:
            raise InputError(
                f"{path} is a network, a pickle or a checkpoint, not a YAML experiment. "
                f"To evolve on from it: {command('train', DEFAULT_EXPERIMENT, '--from', path)}"
            )


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> str:
    """Refuses a bare name. It may be that of a shipped file which another command takes."""
    files = shipped_files()
    other = files.get(name) or files.get(f"{name}.ini")
    if other:
        return f"{other.name} is {other.kind.noun}; run: {command(other.kind.command, other.name)}"
    return unknown(kind, name, valid)


def is_ini_argument(experiment: str | Path | None, other_ini: object) -> bool:
    """Whether an INI file stands in an experiment's place, so that the default is to run it."""
    if not experiment or str(experiment) in EXPERIMENT_NAMES:
        return False
    if not is_ini(Path(experiment).expanduser()):
        return False
    if other_ini:
        raise InputError(f"{experiment} and {other_ini} are both INI files; keep one")
    return True


def find_experiment(name: str | Path, folder: Path = HERE) -> ExperimentFile:
    """A shipped experiment by its bare name. Any file that is given by its path is the user's."""
    author = Author.SHIPPED if str(name) in EXPERIMENT_NAMES else Author.USERS_FILE
    return ExperimentFile(_find_yaml(name, folder), author)


def file_layers(file: ExperimentFile) -> list[Layer]:
    """The layers of a file and of all that it `extends`, the base first."""
    layers: list[Layer] = []
    seen: set[Path] = set()
    while True:
        values = read_yaml(file.path)
        for key in upgrades.RETIRED_KEYS:
            values.pop(key, None)
        if file.path.resolve() in seen:
            raise InputError(f"{file.path}: extends goes round in a circle; break it")
        seen.add(file.path.resolve())
        if layers:
            values.pop("name", None)  # a name is not inherited
        base = values.pop("extends", None)
        layers.insert(0, Layer(values, file.author, file.path.parent))
        if base is None:
            return layers
        extended = find_experiment(str(base), file.path.parent)
        # A file that nobody here has named is no more the user's than the one that leads to it.
        is_strangers = file.author is Author.EARLIER_RUN and extended.author is not Author.SHIPPED
        file = extended._replace(author=file.author) if is_strangers else extended


def options_layer(settings: Mapping[str, Any] | None, **options: object) -> Layer:
    """`--set`, and the options such as `--seed` that are short for it. One left out is None."""
    values = plain(settings or {})
    for key, value in plain(options).items():
        if value is None:
            continue
        if key in values and values[key] != value:
            raise InputError(f"{key} is given both as an option and with --set; keep one")
        values[key] = value
    return Layer(values)


def top_key(name: str) -> str:
    """The key of the experiment or its INI that a `--set` name, dotted or not, belongs to."""
    first, _, _ = name.partition(".")
    return ini_key(name) or first


def home_key(key: str) -> str:
    """The key by which a run's own files say where the code that `key` names lay."""
    return f"{key}_folder"


class Draft:
    """An experiment's keys before they are checked. `source` names them in a refusal."""

    def __init__(self, source: str, layers: Iterable[Layer]) -> None:
        self.source = source
        self.values: dict[str, Any] = {}
        self.ini_changes: dict[str, Any] = {}  # to the INI file that `neat_config` names
        self.set_by: dict[str, Author] = {}  # for the keys of both
        self.folders: dict[str, Path] = {}  # where a path in each value is relative to
        self.named: set[str] = set()  # the keys whose value may lead to code being run
        self._game: Game | None = None  # the last that was made
        for layer in layers:
            self.add(layer)

    def is_given(self, key: str) -> bool:
        """Whether the user set this key."""
        return key in self.set_by and self.set_by[key].is_user

    @property
    def class_names(self) -> dict[str, str]:
        """The name of each of the user's classes for neat-python, by the key that names it."""
        named = {key: self.values.get(key, {}).get("function") for key in CLASS_SECTIONS}
        return {key: short_name(given).rpartition(":")[-1] for key, given in named.items() if given}

    def named_in(self, key: str) -> Path | None:
        """The folder in which a user or we gave this key. None if only a run's files have it."""
        return self.folders.get(key, HERE) if key in self.named else None

    def game(self) -> Game:
        """The game that the keys set up. It is tried out again only if it has become another."""
        kind = game_type(self.values, self.source)
        keys = {key: value for key, value in self.values.items() if key in kind.key_names()}
        if self._game and kind.keys_marked(Mark.DEFINING):
            known = kind.keys_marked(Mark.DEFINING, Mark.FOUND)
            return self._game.changed({key: keys[key] for key in keys if key not in known})
        named = {key: self.folders.get(key, HERE) for key in keys if key in self.named}
        self._game = kind.create(keys, named, self.source)
        return self._game

    def add(self, layer: Layer) -> None:
        """Lays a layer over those that are here."""
        # A shorthand is expanded in its own layer, so that it replaces what earlier ones said.
        game = game_type({**self.values, **layer.values}, self.source)
        values = expanded(game, plain(layer.values), self.source)
        if values.keys() & {"game", *game.keys_marked(Mark.DEFINING)}:
            self._game = None
        for key in game.keys_marked(Mark.LABELS):  # a recipe's names are for its own environment
            is_other_env = values.get("env", self.values.get("env")) != self.values.get("env")
            if is_other_env and self.set_by.get(key) is Author.SHIPPED:
                self.values.pop(key, None)
        # A new function drops the old one's parameters, so it must be set before its own.
        for name in sorted(values, key=lambda name: not _names_a_function(name)):
            self._set(name, values[name], layer)

    def _set(self, name: str, value: Any, layer: Layer) -> None:
        key = top_key(name)
        self.set_by[key] = layer.author
        if key not in FUNCTION_KEYS:  # to set a function's parameter is not to name it
            self._note_naming(key, layer)
        if ini_key(name) and key != "seed":  # an experiment has a seed of its own
            self.ini_changes[key] = value
        elif _names_a_function(name):
            self._set_function(key, value, layer)
        elif "." in name and not ini_key(name):
            self._set_inside(name, value)
        else:
            self.values[key] = _merged(self.values.get(key), value)
            self.folders[key] = layer.folder

    def _note_naming(self, key: str, layer: Layer) -> None:
        if layer.author is Author.SHIPPED or layer.author.is_user:
            self.named.add(key)
        else:
            self.named.discard(key)

    def _set_function(self, key: str, value: Any, layer: Layer) -> None:
        """A function is a mapping of `function` and its parameters, or for short its name alone."""
        new = value if isinstance(value, dict) else {"function": value}
        old = self.values.get(key, {})
        if "function" in new:
            new = new | {"function": upgrades.function_name(new["function"])}
            self.folders[key] = layer.folder
            self._note_naming(key, layer)
            if old and _short_name(key, new["function"]) != _short_name(key, old.get("function")):
                old = {}
        self.values[key] = old | new

    def _set_inside(self, name: str, value: Any) -> None:
        """Follows a dotted name, such as `scenarios.2.weight`."""
        key, *steps, last = name.split(".")
        place = self.values.setdefault(key, {})
        try:
            for step in steps:
                place = place[int(step) if isinstance(place, list) else step]
            place[int(last) if isinstance(place, list) else last] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{name}: the experiment has no such place (lists count from 0)"
            ) from None


def _names_a_function(name: str) -> bool:
    return name.removesuffix(".function") in FUNCTION_KEYS


def _merged(old: Any, new: Any) -> Any:
    """Mappings are merged one level deep. Anything else is replaced."""
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new


def _short_name(key: str, function: object) -> str:
    """A name without its folder, so that a run's copy of a file is the same as the original."""
    return Path(short_name(function)).name.removesuffix(f":{key}")
