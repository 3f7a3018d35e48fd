"""The global random generators, lent to code that insists on them and then given back."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

GLOBAL_STATE = threading.RLock()  # held by whoever has borrowed something that threads share


class Randomness:
    """Inside `owned()`, Python's, NumPy's and PyTorch's generators go on from this seed alone."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.states: list[Any] = []

    @contextmanager
    def owned(self) -> Iterator[None]:
        with GLOBAL_STATE:
            generators: list[tuple[Any, Any, Any]] = [
                (random.getstate, random.setstate, random.seed),
                (np.random.get_state, np.random.set_state, np.random.seed),
            ]
            if torch := sys.modules.get("torch"):
                generators += [(torch.get_rng_state, torch.set_rng_state, torch.manual_seed)]
            callers = [get() for get, _, _ in generators]
            try:
                for index, (_, put, seed) in enumerate(generators):
                    put(self.states[index]) if index < len(self.states) else seed(self.seed % 2**32)
                yield
                self.states = [get() for get, _, _ in generators]
            finally:
                for (_, put, _), state in zip(generators, callers, strict=True):
                    put(state)
