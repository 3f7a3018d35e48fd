"""One generation of neat-python's own loop at a time."""

from collections.abc import Iterable
from typing import Any

import neat

from harness.core.network import Network
from harness.core.optimiser import Evaluate, Step
from harness.optimisers.neat.breeding import Breeding
from harness.optimisers.neat.population import Population
from harness.optimisers.settings import Setup


class Neat:
    """The `Optimiser` that has neat-python breed the networks."""

    def __init__(self, setup: Setup, breeding: Breeding) -> None:
        self.population = Population(setup.config, setup.seed, breeding)
        if setup.start:
            self.population.start_from(setup.start)
        for reporter in setup.reporters:
            self.population.add_reporter(reporter)
        self.network_of = breeding.network_of
        self.networks: dict[int, Network] = {}  # by key, so that an elite is converted only once

    @property
    def upcoming(self) -> Iterable[int]:
        return self.population.population

    def current_networks(self) -> dict[int, Network]:
        """One for each genome, in the population's order."""
        config = self.population.config
        self.networks = {
            key: self.networks.get(key) or self.network_of(genome, config)
            for key, genome in self.population.population.items()
        }
        return self.networks

    def step(self, evaluate: Evaluate) -> Step:
        def eval_genomes(genomes: list[tuple[int, Any]], _: neat.Config) -> None:
            results = evaluate(self.current_networks())
            for (_key, genome), fitness in zip(genomes, results, strict=True):
                genome.fitness = fitness

        species = self.population.species.species
        sizes = {key: len(each.members) for key, each in species.items()}
        ending = self.population.advance(eval_genomes)
        recorded = self.population.reproduction.ancestors
        # After an extinction, the library notes its new genomes with no parents.
        parents = {child: pair for child, pair in recorded.items() if pair}
        return Step(species=sizes, ending=ending, parents=parents)

    def restart(self) -> None:
        self.population.restart()

    def state(self) -> dict[str, Any]:
        return self.population.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.population.restore(state)
