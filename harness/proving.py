"""`prove`: settles whether a champion can ever die."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.champion import Champion
from harness.errors import InputError
from harness.evaluation import apply_options
from harness.games.proof import Progress, Proof
from harness.runs.places import open_champion


def prove(
    champion: str | Path | Champion | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Proof:
    """`options` are keys of the game, such as `course` and `tops`."""
    chosen = open_champion(champion)
    game, others = apply_options(chosen.game, settings, options)
    if others:
        raise InputError(f"a proof covers every scenario, so it takes no {', '.join(others)}")
    return game.prove(chosen.policy, progress)
