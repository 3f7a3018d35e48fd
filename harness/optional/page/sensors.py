"""What each of a network's inputs is, so that its rule can be checked against its diagram."""

import re

from harness.core.formula import written_out
from harness.core.game import Game
from harness.files.table import TextTable

_NAME = re.compile(r"[^\W\d]\w*")


def sensors_table(game: Game) -> TextTable:
    """Each sensor's formula, and then what the names in those formulas mean."""
    names = game.inputs.aliases
    meanings = game.inputs.meanings
    formulas = [written_out(meaning, names) for meaning in meanings]
    used = dict.fromkeys(_NAME.findall(" ".join(meanings)))
    notes = []
    for quantity in used:
        meaning = game.inputs.notes.get(quantity)
        if quantity in game.inputs.constants:
            meaning = f"{meaning or 'a setting'} ({game.inputs.constants[quantity]:g})"
        if meaning:
            notes.append(f"{quantity}: {meaning}.")
    rows = [[label, formula] for label, formula in zip(game.inputs.labels, formulas, strict=True)]
    return TextTable("What it senses", ["Sensor", "Formula"], rows, notes)
