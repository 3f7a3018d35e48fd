"""Neuroevolution on Flappy Bird. Each command of `flappy-neat` is a function here."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.errors import InputError, RunError

if TYPE_CHECKING:
    from harness.display.watching import watch
    from harness.evaluation import evaluate
    from harness.page.reporting import report
    from harness.proving import prove
    from harness.studies.ablation import ablate
    from harness.studies.comparison import compare
    from harness.studies.reproduction import reproduce
    from harness.training import train

__all__ = [
    "InputError",
    "RunError",
    "ablate",
    "compare",
    "evaluate",
    "prove",
    "report",
    "reproduce",
    "train",
    "watch",
]

# In a checkout, the folders that a wheel holds inside this package lie beside it.
if not Path(__file__).with_name("scenarios").exists():
    __path__.append(str(Path(__file__).parent.parent))

# Imported on first use, so that `--help` does not wait for numba.
_HOMES = {
    "ablate": "harness.studies.ablation",
    "compare": "harness.studies.comparison",
    "evaluate": "harness.evaluation",
    "prove": "harness.proving",
    "report": "harness.page.reporting",
    "reproduce": "harness.studies.reproduction",
    "train": "harness.training",
    "watch": "harness.display.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
