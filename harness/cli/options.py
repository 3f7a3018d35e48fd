"""Options that several commands share, and the reading of their values."""

import re
from typing import Annotated, Any

from typer import Argument, Option

from harness.errors import InputError

ChampionPath = Annotated[
    str | None,
    Argument(
        help="A champion.json, a run folder or neat-python's export. Default: the latest made.",
        show_default=False,
    ),
]
ExperimentPath = Annotated[
    str | None, Argument(help="A name from 'list', a YAML file or an INI file. Default: paper.")
]
CourseSeed = Annotated[int | None, Option(help="Chooses the courses. Default: drawn.")]
Engine = Annotated[str | None, Option(help="fast (the default) or ple, the real game.")]
Jobs = Annotated[int | None, Option(help="Runs at once. Default: one a core.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Out = Annotated[str | None, Option(metavar="DIR", help="Default: a new folder under runs/.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask cluster.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the named file if it exists.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the experiment or its INI."),
]
ScenarioSet = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the game or a scenario."),
]
GameSet = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key of the game.")
]

# These are short for `--set`, and are passed on to the game unread.
Course = Annotated[str | None, Option(help="authors or stock. Default: the champion's own.")]
Gaps = Annotated[str | None, Option(help="Play exactly these gap tops, such as 25,185,25.")]
Level = Annotated[str | None, Option(help="easy, medium or hard. Default: the champion's own.")]
Pipes = Annotated[int | None, Option(metavar="CAP", help="Stop at this score. Default: 10,000.")]
Tops = Annotated[str | None, Option(metavar="LOW,HIGH", help="The range of gap tops.")]


def numbers(text: str | None, option: str) -> list[int] | None:
    """Reads `25,185,25`, as people type or paste it."""
    if text is None:
        return None
    try:
        return [int(part) for part in re.split(r"[,\s]+", text.strip("[], "))]
    except ValueError:
        raise InputError(f"{option} is {text!r}; give whole numbers with commas between") from None


def alternatives(assignments: list[str] | None, option: str = "--set") -> dict[str, list[Any]]:
    """Reads `KEY=A,B` as a list of values for each key. They are YAML, so `[a,b]` is one list."""
    from harness.files.reading import parse_yaml

    parsed = {}
    for assignment in assignments or []:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if not key or not text:
            raise InputError(f"{option} {assignment}: write KEY=VALUE")
        if key in parsed:
            raise InputError(f"{option} {key} is given twice; keep one")
        parsed[key] = parse_yaml(f"[{text}]", f"{option} {key}")
    return parsed


def settings(assignments: list[str] | None) -> dict[str, Any]:
    """Reads `KEY=VALUE` for one run, where `a,b` can only mean a list."""
    return {
        key: values[0] if len(values) == 1 else values
        for key, values in alternatives(assignments).items()
    }
