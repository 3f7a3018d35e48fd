"""One run's own import of the user's functions."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from harness.core.randomness import Randomness
from harness.core.seeds import Stream, derive
from harness.usercode.code import Code
from harness.usercode.modules import Modules
from harness.usercode.pickling import by_value, members_of


class LoadedCode:
    """The user's modules, and the random generators that they call."""

    def __init__(self, codes: Sequence[Code], seed: int) -> None:
        self.modules = Modules(codes)
        self.seed = seed

    @contextmanager
    def running(self, generation: int) -> Iterator[None]:
        """Makes its modules importable, and seeds the generators. Loading is generation 0."""
        seed = derive(Stream.USER_CODE, self.seed, generation)
        with Randomness(seed).owned(), self.modules.active():
            yield

    def state(self, functions: object) -> object:
        """Two of these are equal only if the code has remembered nothing in between.

        Playing cannot show that: a counter may change nothing until long after a run has resumed.
        """
        modules = [members_of(module) for _, module in sorted(self.modules.loaded.items())]
        with self.modules.active():
            try:
                content = by_value([functions, modules])
            except Exception:  # it holds something that cannot be looked into, such as a lock
                return object()
        return hashlib.sha256(content).digest()
