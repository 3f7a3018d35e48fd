"""Reads checkpoint.json, whichever release wrote it."""

from ast import literal_eval
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.champion import Champion
from harness.config.fingerprint import fingerprint
from harness.config.start import CHECKPOINT_FORMAT
from harness.core.results import Record
from harness.errors import DamagedError, as_damage
from harness.files.reading import read_versioned


class Checkpoint(NamedTuple):
    generations: int
    hidden_state: bool | None  # whether the user's code had any; format 1 does not say
    trainer: dict[str, Any]
    memory: str = "{}"  # a `combine` function's, as a Python literal


def memory_text(memory: dict[Any, Any]) -> str | None:
    """None unless reading it back, which runs no code, gives exactly what it is now."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if fingerprint(literal_eval(text := repr(memory))) == fingerprint(memory):
            return text
    return None


def read_checkpoint(path: Path, history: Sequence[Record]) -> Checkpoint:
    with as_damage():
        version, data = read_versioned(path, CHECKPOINT_FORMAT)
    try:
        if not 0 < data["generations"] <= len(history):
            raise ValueError
        if version == 1:
            return Checkpoint(data["generations"], None, _upgraded(data["learner"], history, path))
        return Checkpoint(**data)
    except (LookupError, TypeError, ValueError):
        raise DamagedError(f"{path} is damaged, or does not belong with its history.csv") from None


def _upgraded(old: dict[str, Any], history: Sequence[Record], path: Path) -> dict[str, Any]:
    if "best" in old:  # DQN
        champion: Any = Champion.load(path.parent)
        network, origin, curriculum = champion.policy.as_data(), champion.origin, {}
        merit = [origin["fitness"], origin["generation"]]
    else:
        curriculum = old["curriculum"]
        (network, origin), merit = curriculum["champion"], [curriculum["merit"]]
    solves = history[origin["generation"] - 1].solvers > 0
    return {
        "champion": [network, origin["generation"], origin["fitness"], [solves, *merit]],
        "ended": curriculum.get("ended"),
        "known": [],
        "curriculum": curriculum,
        "optimiser": old.get("population", old),
    }
