"""One run's own copy of the user's code."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.core.randomness import Randomness
from harness.core.seeds import Stream, derive
from harness.usercode.modules import Modules, Source
from harness.usercode.pickling import by_value
from harness.usercode.reads import Digests, Reads


class Gathered(NamedTuple):
    """What was found by loading the code once, before any run."""

    sources: Mapping[str, Source]
    files_read: Digests


class UserCode:
    """The user's modules, the files that they read, and the random generators that they call.

    `homes` gives the folder of each of the user's functions. Without any, all the code is ours.
    """

    def __init__(self, gathered: Gathered, homes: Mapping[str, Path], seed: int) -> None:
        self.reads = Reads(homes, gathered.files_read)
        self.modules = Modules(gathered.sources, homes.values(), self.reads)
        self.seed = seed
        self.functions: list[object] = []  # the user's, as loaded

    @contextmanager
    def running(self, generation: int) -> Iterator[None]:
        """Makes its modules importable, and seeds the generators. Loading is generation 0."""
        if not self.modules.homes:
            yield
            return
        seed = derive(Stream.USER_CODE, self.seed, generation)
        with Randomness(seed).owned(), self.modules.active():
            yield

    @contextmanager
    def training(self, generation: int) -> Iterator[None]:
        """As `running`, for a run of ours, in which the code's files must not change."""
        with self.running(generation):
            yield
        self.reads.require_steady()

    def gathered(self) -> Gathered:
        """The modules that have been found so far, and the other files that they have read."""
        sources = self.modules.sources
        saved = {Path(source.origin) for source in sources.values()}
        data = {
            name: digest
            for name, digest in self.reads.digests.items()
            if self.reads.path(name).absolute() not in saved
        }
        return Gathered(sources, data)

    def state(self) -> object:
        """Two of these are equal only if the code has remembered nothing in between."""
        if not self.modules.homes:
            return None
        with self.modules.active():
            try:
                content = by_value([self.functions, sorted(self.modules.loaded.items())])
            except Exception:  # it holds something that cannot be looked into, such as a lock
                return object()
        return hashlib.sha256(content).digest()
