"""An experiment's keys as its files and the user's options pile them up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.config.functions import GIVEN
from harness.config.ini import ini_key
from harness.errors import InputError, unknown
from harness.files.reading import MAX_NESTING, plain, read_yaml, shipped
from harness.usercode.pickling import name_of

SCENARIOS = shipped("scenarios")
NEAT_CONFIGS = shipped("neat_configs")
HERE = Path()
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


def top_key(name: str) -> str:
    """The key of the experiment or its INI that a `--set` name, dotted or not, belongs to."""
    return ini_key(name) or name.split(".")[0]


class Draft:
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
        is_saved = any(path.with_name(each).exists() for each in ("run.json", "tuning.json"))
        if path.parent == SCENARIOS or is_saved:
            self.users.clear()

    def update(self, settings: Mapping[str, Any], folder: Path) -> None:
        # A new function drops the old one's parameters, so it must be set before its own.
        first = [key for key in settings if key.removesuffix(".function") in _FUNCTIONS]
        for key in dict.fromkeys([*first, *settings]):
            self.set(key, plain(settings[key]), folder)

    def set(self, name: str, value: Any, folder: Path) -> None:
        self.users.add(top_key(name))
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
            if _short(key, function) == _short(key, old.get("function")):
                value = old | value
        self.data[key], self.folders[key] = value, folder


def _short(role: str, function: object) -> object:
    """So that a run's own copy of a file names the same function as the original."""
    name = f"{GIVEN}:{name_of(function)}" if callable(function) else str(function)
    return Path(name).name.removesuffix(f":{role}")
