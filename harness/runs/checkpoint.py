"""Reads checkpoint.json, whichever release wrote it."""

from ast import literal_eval
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.champion import Champion
from harness.config.start import CHECKPOINT_FORMAT
from harness.core.results import Record
from harness.errors import DamagedError, as_damage
from harness.files.reading import read_versioned
from harness.runs.memory import memory_text


class Checkpoint(NamedTuple):
    generations: int
    hidden_state: bool | None  # whether the user's code had any; format 1 does not say
    trainer: dict[str, Any]
    memory: str | None  # a `combine` function's; None if it could not be saved


def read_checkpoint(path: Path, history: Sequence[Record]) -> Checkpoint:
    with as_damage():
        version, data = read_versioned(path, CHECKPOINT_FORMAT)
    try:
        if not 0 < data["generations"] <= len(history):
            raise ValueError
        if version == 1:
            trainer = _upgraded(data["learner"], history, path)
            return Checkpoint(data["generations"], None, trainer, memory_text({}))
        if version == 2:  # its memory is a Python literal
            data["memory"] = memory_text(literal_eval(data.get("memory", "{}")))
        return Checkpoint(**data)
    except (LookupError, SyntaxError, TypeError, ValueError):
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
