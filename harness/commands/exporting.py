"""`export`: a champion for use outside this package."""

from collections.abc import Mapping
from pathlib import Path

from harness.commands.checking import checked
from harness.commands.playing import ChampionLike, open_champion
from harness.config.layers import options_layer
from harness.errors import InputError
from harness.files.writing import output_file, write_file
from harness.runs.exported import exported_text
from harness.views.text.python_source import python_source

_WRITERS = {".py": python_source, ".json": exported_text}


@checked
def export(
    champion: ChampionLike = None,
    *,
    out: str | Path,
    overwrite: bool = False,
    settings: Mapping[str, object] | None = None,
) -> Path:
    """Writes a champion as a Python function or as neat-python's JSON, and returns the path.

    Args:
        champion: As for `evaluate`.
        out: A .py file, whose `act` needs no library, or a .json file.
        overwrite: Replace that file if it exists.
        settings: Keys of the game, as `--set` takes them.

    Raises:
        InputError: An argument is wrong, or the champion is not made of neat-python's nodes.
    """
    chosen, scenario = open_champion(champion, options_layer(settings).values, to_play=False)
    if scenario:
        raise InputError(f"an export plays any scenario, so it takes no {', '.join(scenario)}")
    path = output_file("--out", out, [*_WRITERS], overwrite)
    write = _WRITERS[path.suffix.lower()]
    write_file(path, write(chosen.network(), chosen.game))
    return path
