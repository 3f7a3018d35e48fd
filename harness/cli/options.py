"""Options that several commands share, and the reading of their values."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from harness.errors import InputError

Champion = Annotated[
    str | None,
    Argument(
        help="A champion.json, a run folder or neat-python's export. Default: the latest made.",
        show_default=False,
    ),
]
Course = Annotated[str | None, Option(help="authors or stock. Default: the champion's own.")]
CourseSeed = Annotated[int | None, Option(help="Chooses the courses. Default: drawn.")]
Engine = Annotated[str | None, Option(help="fast (the default) or ple, the real game.")]
Gaps = Annotated[str | None, Option(help="Play exactly these gap tops, such as 25,185,25.")]
Level = Annotated[str | None, Option(help="easy, medium or hard. Default: the champion's own.")]
Jobs = Annotated[int | None, Option(help="Runs at once. Default: one a core.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Out = Annotated[str | None, Option(metavar="DIR", help="Default: a new folder under runs/.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask cluster.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the named file if it exists.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the experiment or its INI."),
]
GameSet = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the game, such as opening=120."),
]


def numbers(text: str, option: str) -> list[int]:
    try:
        return [int(part) for part in re.split(r"[,\s]+", text.strip("[], "))]
    except ValueError:
        raise InputError(f"{option} is {text!r}; give whole numbers with commas between") from None


def alternatives(assignments: list[str], option: str = "--set") -> dict[str, list[Any]]:
    """`KEY=A,B` as a list of values for each key. Values are YAML, so `[a,b]` is one list."""
    from harness.files.reading import parse_yaml

    parsed = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if not key or not text:
            raise InputError(f"{option} {assignment}: write KEY=VALUE")
        if key in parsed:
            raise InputError(f"{option} {key} is given twice; keep one")
        parsed[key] = parse_yaml(f"[{text}]", f"{option} {key}")
    return parsed


def settings(assignments: list[str]) -> dict[str, Any]:
    """`KEY=VALUE` for one run, where `a,b` can only mean a list."""
    return {key: v[0] if len(v) == 1 else v for key, v in alternatives(assignments).items()}


def keywords(given: dict[str, Any]) -> dict[str, Any]:
    """A command's options as the keywords of its call. One left out takes the call's default."""
    given = {name: v for name, v in given.items() if v is not None and name != "as_json"}
    readers: dict[str, Callable[[list[str]], Any]] = {
        "settings": settings,
        "test": partial(alternatives, option="--test"),
        "grid": alternatives,
        "space": alternatives,
    }
    lists = {name: numbers(given[name], f"--{name}") for name in given.keys() & {"gaps", "tops"}}
    return given | lists | {name: readers[name](given[name]) for name in given.keys() & readers}
