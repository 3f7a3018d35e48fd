"""The global random generators, lent to code that insists on them and then given back."""

import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

GLOBAL_STATE = threading.RLock()  # held by whoever has borrowed something that threads share


class _Generator(NamedTuple):
    get_state: Callable[[], Any]
    set_state: Callable[[Any], object]
    seed: Callable[[int], object]


def _global_generators() -> dict[str, _Generator]:
    generators = {
        "random": _Generator(random.getstate, random.setstate, random.seed),
        "numpy": _Generator(np.random.get_state, np.random.set_state, np.random.seed),
    }
    torch = sys.modules.get("torch")  # slow to import, and without that nobody draws from it
    if torch:
        generators["torch"] = _Generator(
            torch.get_rng_state, torch.set_rng_state, torch.manual_seed
        )
    return generators


@contextmanager
def borrowed_generators() -> Iterator[None]:
    """Leaves Python's, NumPy's and PyTorch's generators afterwards as the caller had them."""
    with GLOBAL_STATE:
        callers = [
            (generator, generator.get_state()) for generator in _global_generators().values()
        ]
        try:
            yield
        finally:
            for generator, state in callers:
                generator.set_state(state)


def seed_generators(seed: int) -> None:
    """Seeds them all. They should have been borrowed."""
    for generator in _global_generators().values():
        generator.seed(seed % 2**32)


class Randomness:
    """Inside `owned()`, the global generators go on from this seed alone."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.states: dict[str, Any] = {}  # where each generator was when it was last given back

    @contextmanager
    def owned(self) -> Iterator[None]:
        with borrowed_generators():
            generators = _global_generators()
            for name, generator in generators.items():
                if name in self.states:
                    generator.set_state(self.states[name])
                else:
                    generator.seed(self.seed % 2**32)
            yield
            self.states = {name: generator.get_state() for name, generator in generators.items()}
