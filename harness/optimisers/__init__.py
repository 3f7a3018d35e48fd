"""Optimisers propose networks and hear their fitness. None knows a game or picks the champion.

To add one, write a file like `optional/baselines/random_search.py`, and list it in `OPTIMISERS`.
"""

from functools import cache
from pkgutil import resolve_name

from harness.optimisers.settings import OptimiserSettings

DEFAULT_OPTIMISER = "neat"
# By the name that an experiment's `optimiser` key gives: where the class of its settings is.
OPTIMISERS = {
    "neat": "harness.optimisers.neat:NeatSettings",
    "random": "harness.optional.baselines.random_search:RandomSearchSettings",
    "cma": "harness.optional.baselines.cma_es:CmaEsSettings",
    "dqn": "harness.optional.dqn:DqnSettings",
}


@cache
def optimiser_types() -> dict[str, type[OptimiserSettings]]:
    """Each optimiser's class of settings, by its name. One whose code was removed is left out."""
    types = {}
    for name, place in OPTIMISERS.items():
        module, _, _ = place.partition(":")
        try:
            types[name] = resolve_name(place)
        except ModuleNotFoundError as error:
            if not module.startswith(str(error.name)):  # it is here, but lacks a library
                raise
    return types
