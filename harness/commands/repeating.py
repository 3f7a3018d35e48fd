"""Says how to run a study again with more seeds, as a command that can be pasted."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.files.reading import parse_yaml, plain
from harness.studies.record import seeds_text
from harness.views.words import command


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
        return command(self.name, *self.arguments, *words)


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
    """JSON is YAML too, but text that reads back as itself needs no quotes."""
    is_word = isinstance(value, str) and re.fullmatch(r"\w[\w./-]*", value)
    if is_word and parse_yaml(str(value), "") == value:
        return str(value)
    return json.dumps(value, ensure_ascii=False, separators=(",", ": "))
