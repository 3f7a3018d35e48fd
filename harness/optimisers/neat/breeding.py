"""The classes with which neat-python breeds, and those of the installed version."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import neat
from neat.genes import DefaultNodeGene

from harness.core.network import Network
from harness.errors import RunError
from harness.optimisers.genomes import network_of

MAX_GROWTH = 50
_UNCHECKED = SimpleNamespace(feed_forward=False)


class Breeding(NamedTuple):
    """One version's rules, as the classes that neat-python's loop takes from its config."""

    genome: type
    node_gene: type
    reproduction: type
    species_set: type
    stagnation: type
    network_of: Callable[[Any, neat.Config], Network]

    def configure(self, config: neat.Config) -> None:
        """Makes a population with this config breed by these rules."""
        config.genome_type = self.genome
        config.genome_config.node_gene_type = self.node_gene
        config.reproduction_type = self.reproduction
        config.species_set_type = self.species_set
        config.stagnation_type = self.stagnation


class ElasticReproduction(neat.DefaultReproduction):  # type: ignore[misc]
    """Keeps the population's size where it can, and lets it grow where 2.0.0 would raise."""

    def _adjust_spawn_exact(self, spawn: list[int], pop_size: int, minimum: int) -> Any:
        if len(spawn) * minimum > pop_size:
            # Every species is owed its elites. neat-python 0.92 paid them all.
            refuse_runaway_growth(spawn, pop_size, minimum)
            return spawn
        # The library takes one genome from each species and gives up if that is not enough.
        while sum(spawn) - pop_size > sum(size > minimum for size in spawn):
            spawn = [max(size - 1, minimum) for size in spawn]
        return super()._adjust_spawn_exact(spawn, pop_size, minimum)


def refuse_runaway_growth(spawn: list[int], pop_size: int, minimum: int) -> None:
    """Stops a run whose species are owed so many genomes that memory would soon run out."""
    if sum(spawn) > MAX_GROWTH * pop_size:
        raise RunError(
            f"{len(spawn)} species of {minimum} genomes each would grow the population "
            f"past {MAX_GROWTH} times pop_size; lower elitism or min_species_size, or "
            "raise compatibility_threshold"
        )


class QuickGenome(neat.DefaultGenome):  # type: ignore[misc]
    """Breeds exactly as the default genome does, without work that cannot change the result."""

    _compared_with: int | None = None  # the key of the last genome that it was measured against
    _last_distance = 0.0

    def configure_crossover(self, first: Any, second: Any, config: Any) -> None:
        # A child's connections all come from one parent, so the search for cycles finds none.
        super().configure_crossover(first, second, _UNCHECKED)

    def distance(self, other: "QuickGenome", config: Any) -> float:
        # An elite is measured against the same representative generation after generation.
        if other._compared_with != self.key:
            other._compared_with = self.key
            other._last_distance = super().distance(other, config)
        return other._last_distance


INSTALLED = Breeding(
    genome=QuickGenome,
    node_gene=DefaultNodeGene,
    reproduction=ElasticReproduction,
    species_set=neat.DefaultSpeciesSet,
    stagnation=neat.DefaultStagnation,
    network_of=network_of,
)
