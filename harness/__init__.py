"""Neuroevolution on Flappy Bird. Each command of `flappy-neat` is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING

from harness.errors import InputError, RunError

if TYPE_CHECKING:
    from harness.commands.playing import evaluate, prove, watch
    from harness.commands.starting import init, shipped
    from harness.commands.studies import ablate, reproduce
    from harness.commands.task import Task
    from harness.commands.training import train
    from harness.optional.export.command import export
    from harness.optional.page.command import report
    from harness.optional.play.command import play
    from harness.optional.tuning.command import tune
    from harness.runs.champion import Champion

__all__ = [
    "Champion",
    "InputError",
    "RunError",
    "Task",
    "ablate",
    "evaluate",
    "export",
    "init",
    "play",
    "prove",
    "report",
    "reproduce",
    "shipped",
    "train",
    "tune",
    "watch",
]

# Each is imported on first use, so that `--help` does not wait for numba.
_HOMES = {
    "Champion": "harness.runs.champion",
    "Task": "harness.commands.task",
    "ablate": "harness.commands.studies",
    "evaluate": "harness.commands.playing",
    "export": "harness.optional.export.command",
    "init": "harness.commands.starting",
    "play": "harness.optional.play.command",
    "prove": "harness.commands.playing",
    "report": "harness.optional.page.command",
    "reproduce": "harness.commands.studies",
    "shipped": "harness.commands.starting",
    "train": "harness.commands.training",
    "tune": "harness.optional.tuning.command",
    "watch": "harness.commands.playing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
