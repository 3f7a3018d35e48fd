"""Optimisers propose networks and hear their fitness. None knows a game or picks the champion.

To add one, write a file like `random_search.py`, and give it a line in `OPTIMISERS`.
"""

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, NoReturn

from harness.errors import InputError
from harness.optimisers.settings import OptimiserSettings, Setup

DEFAULT_OPTIMISER = "neat"
# By the name that an experiment's `optimiser` key gives: where the class of its settings is.
OPTIMISERS = {
    "neat": "harness.optimisers.neat:NeatSettings",
    "random": "harness.optimisers.random_search:RandomSearchSettings",
    "cma": "harness.optimisers.cma_es:CmaEsSettings",
    "dqn": "harness.optimisers.dqn:DqnSettings",
}


@cache
def optimiser_types() -> dict[str, type[OptimiserSettings]]:
    """Each optimiser's class of settings, by its name. One whose code was removed is left out."""
    types = {}
    for name, place in OPTIMISERS.items():
        module, _, _ = place.partition(":")
        if find_spec(module):
            types[name] = resolve_name(place)
    return types


def recorded_optimiser(settings: Mapping[str, Any]) -> str:
    """The optimiser of a run, from its recorded settings, in which a block's keys are dotted."""
    blocks = [name for name in OPTIMISERS if any(key.startswith(f"{name}.") for key in settings)]
    return str(settings.get("optimiser", blocks[0] if blocks else DEFAULT_OPTIMISER))


def recorded_settings(settings: Mapping[str, Any]) -> OptimiserSettings:
    """Enough of a run's optimiser to describe it, even if its code is not here."""
    name = recorded_optimiser(settings)
    kind = optimiser_types().get(name)
    if not kind:
        return _Absent(name=name)
    return kind.model_construct(
        **{key: settings[key] for key in kind.key_names() if key in settings}
    )


class _Absent(OptimiserSettings):
    """Someone else's optimiser, of which only the name is known."""

    name: str

    @property
    def title(self) -> str:
        return self.name

    def build(self, setup: Setup) -> NoReturn:
        raise InputError(f"the optimiser {self.name} is not installed")
