"""Settings come in layers: experiment files, the base first, and then the user's options.

A later layer wins. `draft.py` piles them up, and records who set each key.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.ini import ini_key, is_ini
from harness.config.ini_schema import CLASS_SECTIONS
from harness.config.shipped import DEFAULT_EXPERIMENT, SCENARIOS, shipped_files, shipped_names
from harness.errors import InputError, unknown
from harness.files.reading import COMPRESSED, PICKLES, plain, read_bytes, read_yaml
from harness.files.shell import command, quoted
from harness.runs import upgrades
from harness.runs.champion import MAX_BYTES

HERE = Path()
FUNCTION_KEYS = ("fitness", "combine", *CLASS_SECTIONS)  # each names code, and has parameters


class Author(Enum):
    """Who set a key. What a user sets is honoured or refused, and the rest may give way."""

    SHIPPED = auto()  # one of our own experiments
    EARLIER_RUN = auto()  # the folder of a run that is resumed or started from
    USERS_FILE = auto()
    UNUSED = auto()  # a file that lists the key under `unused`, so that it is not refused
    OPTIONS = auto()  # the command line, a call's keywords, or an arm of a study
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
    names = shipped_names(SCENARIOS)
    if str(name) in names:
        return SCENARIOS / f"{name}.yaml"
    path = folder / Path(name).expanduser()
    _refuse_other_kinds(path)
    if not path.suffix and not path.exists():
        raise InputError(unknown_name("experiment", str(name), names))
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
    if not experiment or str(experiment) in shipped_names(SCENARIOS):
        return False
    if not is_ini(Path(experiment).expanduser()):
        return False
    if other_ini:
        raise InputError(f"{experiment} and {other_ini} are both INI files; keep one")
    return True


def find_experiment(name: str | Path, folder: Path = HERE) -> ExperimentFile:
    """A shipped experiment by its bare name. Any file that is given by its path is the user's."""
    author = Author.SHIPPED if str(name) in shipped_names(SCENARIOS) else Author.USERS_FILE
    return ExperimentFile(_find_yaml(name, folder), author)


def file_layers(file: ExperimentFile) -> list[Layer]:
    """The layers of a file and of all that it `extends`, the base first."""
    layers: list[Layer] = []
    seen: set[Path] = set()
    while True:
        values = upgrades.experiment_keys(read_yaml(file.path), file.path)
        if file.path.resolve() in seen:
            raise InputError(f"{file.path}: extends goes round in a circle; break it")
        seen.add(file.path.resolve())
        if layers:
            values.pop("name", None)  # a name is not inherited
        base = values.pop("extends", None)
        layers[:0] = _split_off_unused(values, file)
        if base is None:
            return layers
        extended = find_experiment(str(base), file.path.parent)
        # A file that nobody here has named is no more the user's than the one that leads to it.
        is_strangers = file.author is Author.EARLIER_RUN and extended.author is not Author.SHIPPED
        file = extended._replace(author=file.author) if is_strangers else extended


def _split_off_unused(values: dict[str, Any], file: ExperimentFile) -> list[Layer]:
    """A run's own file lists any keys that had no effect. Nobody is refused those again."""
    unused = values.pop("unused", [])
    if not isinstance(unused, list):
        raise InputError(f"{file.path}: unused should be a list of keys")
    if not file.author.is_user:
        unused = []
    excused = {key: values.pop(key) for key in list(values) if key in unused}
    folder = file.path.parent
    return [Layer(excused, Author.UNUSED, folder), Layer(values, file.author, folder)]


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
