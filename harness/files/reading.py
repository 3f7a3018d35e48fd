"""YAML and JSON as people write them, within stated limits."""

import csv
import json
import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar

import yaml

from harness.errors import InputError, NewerFormatError

MAX_SETTINGS_BYTES = 256 * 1024
MAX_STORED_BYTES = 2**30  # of a file that we wrote
MAX_NESTING = 20
# How such files begin. neat-python's checkpoint is a compressed pickle.
PICKLES = (b"\x80", b"ccopy", b"(c", b"(dp", b"(lp")
COMPRESSED = b"\x1f\x8b"
MAX_YAML_VALUES = 50_000


def shipped_folder(folder: str) -> Path:
    """Finds `scenarios`, `neat_configs` or `patches`: inside a wheel's package, or beside it."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).exists() else package.parent / folder


def read_bytes(path: Path, limit: int = MAX_SETTINGS_BYTES) -> bytes:
    """A file that the user has named. One that is missing or too large is refused."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(missing_file(path)) from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1024:,} KiB")
    return content


def missing_file(path: Path, other_names: Iterable[str] = ()) -> str:
    """A refusal that offers the nearest name, of those in its folder and these others."""
    names = {name: name for name in other_names}
    with suppress(OSError):
        names |= {neighbour.name: str(neighbour) for neighbour in path.parent.iterdir()}
    nearest = get_close_matches(path.name, names, n=1, cutoff=0.75)
    remedy = f"did you mean {names[nearest[0]]}?" if nearest else "check the path"
    return f"cannot read {path}: there is no such file; {remedy}"


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML file of keys and values."""
    return _mapping(parse_yaml(read_bytes(path), str(path)), path)


def parse_yaml(content: str | bytes, source: str) -> Any:
    """The value of one YAML document. `source` says where it came from, for a refusal."""
    try:
        documents = [
            document for document in yaml.load_all(content, Loader) if document is not None
        ]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{source} is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    if len(documents) > 1:
        raise InputError(f"{source} holds {len(documents)} YAML documents; keep one")
    return documents[0] if documents else None


def read_json(path: Path, limit: int) -> dict[str, Any]:
    """A JSON file of keys and values, of at most `limit` bytes."""
    content = read_bytes(path, limit)
    try:
        return _mapping(json.loads(content, object_pairs_hook=_without_duplicates), path)
    except InputError:
        raise
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows under a header. It raises OSError, or ValueError if the file is not CSV."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            return list(csv.DictReader(file))
        except csv.Error as error:
            raise ValueError(str(error)) from None


def pop_format(data: dict[str, Any], path: Path, newest: int) -> int:
    """Takes the version out of one of our own files, and refuses one that we cannot read."""
    found: int = data.pop("format", None)
    if type(found) is int and found > newest:
        raise NewerFormatError(f"{path} has format {found}; upgrade flappy-neat to open it")
    if found not in range(1, newest + 1):
        raise InputError(f'{path}: format is {found!r}; it should say "format": {newest}')
    return found


def plain(value: Any) -> Any:
    """A copy of a caller's value as YAML would give it, in which nothing is shared."""
    if hasattr(value, "tolist") and not callable(value):  # NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def printable(name: str) -> str:
    """A file's name as text that can be stored, even if its bytes are not UTF-8."""
    return name.encode(errors="replace").decode()


def _mapping(data: Any, path: Path) -> dict[str, Any]:
    if not isinstance(data, dict):
        found = "is empty" if data is None else f"holds a {type(data).__name__}"
        raise InputError(f"{path} {found}; it should hold keys with values")
    return data


def _without_duplicates(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"duplicate key {key!r}; keep one")
        mapping[key] = value
    return mapping


class Loader(yaml.SafeLoader):
    """Reads numbers as YAML 1.2 does: `1e-3` is one, `010` is ten and `1:30` is text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_document(self, node: yaml.Node) -> Any:
        # Walked with aliases expanded: a few lines of them can stand for billions of values.
        pending = [(node, 1)]
        values = 0
        while pending:
            current, depth = pending.pop()
            values += 1
            if depth > MAX_NESTING:
                raise ValueError(f"nested more than {MAX_NESTING} levels deep")
            if values + len(pending) > MAX_YAML_VALUES:
                raise ValueError(f"more than {MAX_YAML_VALUES:,} values")
            if isinstance(current, yaml.MappingNode):
                _refuse_duplicates(current)
                pending += [(part, depth + 1) for pair in current.value for part in pair]
            elif isinstance(current, yaml.SequenceNode):
                pending += [(item, depth + 1) for item in current.value]
        return super().construct_document(node)

    def fetch_more_tokens(self) -> None:
        if self.flow_level + len(self.indents) > MAX_NESTING:
            raise ValueError(f"nested more than {MAX_NESTING} levels deep")
        super().fetch_more_tokens()

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


def _refuse_duplicates(node: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in node.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                line = key.start_mark.line + 1
                raise ValueError(f"duplicate key {key.value!r} on line {line}; keep one")
            seen.add(key.value)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9][0-9_]*",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.inf|\.nan",
    "merge": r"<<",
}.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))
