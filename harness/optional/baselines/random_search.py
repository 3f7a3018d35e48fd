"""Random search: every generation is drawn afresh, as NEAT draws its first."""

from collections.abc import Mapping
from typing import ClassVar

from harness.core.network import Network
from harness.optimisers.settings import FITNESS, OptimiserSettings, Setup
from harness.optional.baselines.sampling import Sampler


class RandomSearch(Sampler):
    """Draws every network afresh. It learns nothing, so it shows how much is owed to luck."""

    def propose(self) -> list[Network]:
        return self.fresh_networks(self.config.pop_size)


class RandomSearchSettings(OptimiserSettings):
    """Random search has no keys of its own."""

    glossary: ClassVar[Mapping[str, str]] = {
        "Random search": "Draws networks at random, and keeps the best. It learns nothing, so it "
        "shows how far luck alone can get.",
        "Generation": "A batch of new networks, which owe nothing to those before.",
        "Fitness": FITNESS,
    }

    @property
    def title(self) -> str:
        return "random search"

    def build(self, setup: Setup) -> RandomSearch:
        return RandomSearch(setup)
