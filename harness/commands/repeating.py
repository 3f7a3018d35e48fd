"""Says how to run a study again with more seeds, as a command that can be pasted."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.files.reading import parse_yaml, plain
from harness.files.shell import command
from harness.studies.record import seeds_text


class Call(NamedTuple):
    """A call of `ablate`, `compare` or `tune`, apart from its seeds and its folder."""

    name: str
    arguments: Sequence[str | Path]
    options: Mapping[str, object]  # by their names on the command line; None is left out
    seeds_option: str = "seeds"

    def with_seeds(self, seeds: range, out: Path) -> str:
        options = {**self.options, self.seeds_option: seeds_text(seeds), "out": out}
        try:
            words = [word for name, value in options.items() for word in _words(name, value)]
        except TypeError:  # a function or a champion, which only Python can pass
            chosen = f"range({seeds.start}, {seeds.stop})"
            return (
                f"call {self.name} as before, with {self.seeds_option}={chosen}, out={str(out)!r}"
            )
        files = [Path(each) if str(each).startswith("-") else each for each in self.arguments]
        return command(self.name, *files, *words)


def _words(name: str, value: object) -> list[str]:
    if value is None or value is False:
        return []
    if value is True:
        return [f"--{name}"]
    if not isinstance(value, Mapping):
        return [f"--{name}", str(value)]
    words = []
    for key, given in plain(value).items():
        values = given if isinstance(given, list) else [given]
        words += [f"--{name}", f"{key}={','.join(map(_yaml, values))}"]
    return words


def _yaml(value: object) -> str:
    """On one line. Text gets single quotes if any, as Windows' shells differ over double ones."""
    if isinstance(value, list):
        return f"[{','.join(map(_yaml, value))}]"
    if isinstance(value, dict):
        pairs = [f"{_yaml(key)}: {_yaml(each)}" for key, each in value.items()]
        return f"{{{','.join(pairs)}}}"
    if not isinstance(value, str) or not value.isprintable():
        return json.dumps(value)  # JSON is YAML too
    if re.fullmatch(r"\w[\w./-]*(:\w[\w./-]*)?", value) and parse_yaml(value, "") == value:
        return value
    return "'" + value.replace("'", "''") + "'"
