"""What optimisers share if they propose `pop_size` new networks in every generation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import neat

from harness.core.network import Network
from harness.core.optimiser import Evaluate, Step
from harness.core.randomness import Randomness
from harness.core.seeds import Stream, derive
from harness.optimisers.genomes import network_of
from harness.optimisers.settings import Setup, threshold_reached


class Sampler(ABC):
    """An `Optimiser` that needs only `propose`, and `hear` if it learns.

    It numbers the networks, and ends the run at the INI's `fitness_threshold`. A subclass that
    remembers anything adds it to `state` and `restore`, and forgets it in `restart`.
    """

    def __init__(self, setup: Setup) -> None:
        self.config = setup.config
        self.seed = setup.seed
        self.steps = 0  # the generations that are done

    @abstractmethod
    def propose(self) -> list[Network]:
        """This generation's `config.pop_size` networks. Draw any chance from `step_seed`."""

    def hear(self, fitness: Sequence[float]) -> None:  # noqa: B027 (optional)
        """Learns from the fitness of those networks, which comes in their order."""

    def restart(self) -> None:  # noqa: B027 (optional)
        """Forgets what it has learnt."""

    def state(self) -> dict[str, Any]:
        """All that it needs in order to go on, as JSON data for a checkpoint."""
        return {"steps": self.steps}

    def restore(self, state: dict[str, Any]) -> None:
        """Goes on from what `state` returned."""
        self.steps = state["steps"]

    @property
    def step_seed(self) -> int:
        """A seed for this generation alone, so that no generator's state has to be saved."""
        return derive(Stream.OPTIMISER, self.seed, self.steps)

    def fresh_networks(self, count: int) -> list[Network]:
        """Networks drawn from `step_seed`, as neat-python draws a first generation."""
        genome_config = self.config.genome_config
        genome_config.innovation_tracker = neat.InnovationTracker()
        genomes = [neat.DefaultGenome(key) for key in range(count)]
        with Randomness(self.step_seed).owned():
            for genome in genomes:
                genome_config.node_indexer = None  # so that all number their hidden nodes alike
                genome.configure_new(genome_config)
        return [network_of(genome, self.config) for genome in genomes]

    @property
    def upcoming(self) -> range:
        first = self.steps * self.config.pop_size + 1
        return range(first, first + self.config.pop_size)

    def step(self, evaluate: Evaluate) -> Step:
        fitness = evaluate(dict(zip(self.upcoming, self.propose(), strict=True)))
        self.hear(fitness)
        self.steps += 1
        level = fmean(fitness) if self.config.fitness_criterion == "mean" else max(fitness)
        if self.config.no_fitness_termination or level < self.config.fitness_threshold:
            return Step()
        return Step(ending=threshold_reached(self.config))
