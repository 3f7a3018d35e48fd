"""Neuroevolution on Flappy Bird. Each command of `flappy-neat` is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING

from harness.errors import InputError, RunError

if TYPE_CHECKING:
    from harness.commands.playing import evaluate, play, prove, watch
    from harness.commands.reporting import report
    from harness.commands.studies import ablate, compare, reproduce
    from harness.commands.task import Task
    from harness.commands.training import train
    from harness.commands.tuning import tune
    from harness.config.champion import Champion

# Imported on first use, so that `--help` does not wait for numba.
_HOMES = {
    **dict.fromkeys(("evaluate", "play", "prove", "watch"), "commands.playing"),
    **dict.fromkeys(("ablate", "compare", "reproduce"), "commands.studies"),
    "report": "commands.reporting",
    "train": "commands.training",
    "tune": "commands.tuning",
    "Task": "commands.task",
    "Champion": "config.champion",
}
__all__ = ["Champion", "InputError", "RunError", "Task", "ablate", "compare", "evaluate"]
__all__ += ["play", "prove", "report", "reproduce", "train", "tune", "watch"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(f"harness.{_HOMES[name]}"), name)
