"""The public call."""

from collections.abc import Mapping
from pathlib import Path

from neat.export import export_network_json

from harness.commands.checking import checked
from harness.commands.playing import ChampionLike, open_champion
from harness.config.layers import options_layer
from harness.core.game import Game, Mark
from harness.core.network import Network
from harness.errors import InputError
from harness.files.writing import output_file, write_file
from harness.optimisers.genomes import neat_network_of
from harness.optional.export.python_source import python_source


def exported_text(network: Network, game: Game) -> str:
    """neat-python's own JSON, with every key of the game in its metadata."""
    keys = game.model_dump(
        mode="json", exclude=set(game.keys_marked(Mark.FOUND)), exclude_none=True
    )
    text: str = export_network_json(neat_network_of(network), metadata={"game": game.name, **keys})
    return text + "\n"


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
