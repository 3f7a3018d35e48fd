"""NEAT: one generation of neat-python's own loop at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import neat

from harness.core.network import Network
from harness.core.trainer import Score, Step
from harness.optimisers.breeding import INSTALLED, Breeding
from harness.optimisers.breeding_092 import OF_0_92
from harness.optimisers.population import Population

DEFAULT_BREEDING = "2.0"
BREEDINGS = {DEFAULT_BREEDING: INSTALLED, "0.92": OF_0_92}


class Neat:
    def __init__(
        self,
        config: neat.Config,
        seed: int,
        reporters: Sequence[object] = (),
        start: Sequence[Network] = (),
        breeding: Breeding = INSTALLED,
    ) -> None:
        self.population = Population(config, seed, breeding)
        if start:
            self.population.start_from(start)
        self.networks: dict[int, Network] = {}
        for reporter in reporters:
            self.population.add_reporter(reporter)

    @property
    def upcoming(self) -> Iterable[int]:
        return self.population.population

    def step(self, score: Score) -> Step:
        def eval_genomes(genomes: list[tuple[int, Any]], config: neat.Config) -> None:
            network_of = self.population.breeding.network_of
            self.networks = {
                key: self.networks.get(key) or network_of(genome, config) for key, genome in genomes
            }
            for (_, genome), fitness in zip(genomes, score(self.networks), strict=True):
                genome.fitness = fitness

        sizes = {key: len(each.members) for key, each in self.population.species.species.items()}
        return Step(sizes, self.population.advance(eval_genomes))

    def restart(self) -> None:
        self.population.restart()

    def state(self) -> dict[str, Any]:
        return self.population.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.population.restore(state)
