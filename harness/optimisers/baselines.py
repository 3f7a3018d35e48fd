"""Random search and CMA-ES, on the genomes that NEAT would start from."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import neat
import numpy as np
from cmaes import CMA

from harness.core.network import Network
from harness.core.randomness import Randomness
from harness.core.seeds import Stream, derive
from harness.core.tape import Floats
from harness.core.trainer import Score, Step
from harness.errors import InputError
from harness.optimisers.genomes import network_of
from harness.optimisers.population import threshold_reached

MAX_WEIGHTS = 2000  # CMA-ES keeps a matrix of this side
MAX_UPDATE = 60_000_000  # pop_size × weights². An update takes 16 bytes for each, so about 1 GB


class RandomSearch:
    """Every generation is a first one."""

    def __init__(self, config: neat.Config, seed: int) -> None:
        self.config, self.seed, self.steps = config, seed, 0

    @property
    def upcoming(self) -> range:
        first = self.steps * self.config.pop_size + 1
        return range(first, first + self.config.pop_size)

    def step(self, score: Score) -> Step:
        fitness = score(dict(zip(self.upcoming, self._propose(), strict=True)))
        self._hear(fitness)
        self.steps += 1
        level = fmean(fitness) if self.config.fitness_criterion == "mean" else max(fitness)
        ends = not self.config.no_fitness_termination and level >= self.config.fitness_threshold
        return Step(ended=threshold_reached(self.config) if ends else None)

    def restart(self) -> None:
        pass

    def state(self) -> dict[str, Any]:
        return {"steps": self.steps}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]

    def _propose(self) -> list[Network]:
        return self._fresh(self.config.pop_size, self.steps)

    def _hear(self, fitness: Sequence[float]) -> None:
        pass

    def _fresh(self, count: int, step: int) -> list[Network]:
        shape, genomes = self.config.genome_config, [*map(neat.DefaultGenome, range(count))]
        shape.innovation_tracker = neat.InnovationTracker()
        with Randomness(derive(Stream.OPTIMISER, self.seed, step)).owned():
            for genome in genomes:
                shape.node_indexer = None
                genome.configure_new(shape)
        return [network_of(genome, self.config) for genome in genomes]


class CmaEs(RandomSearch):
    """Tunes one topology's biases and weights, and starts again when it has converged.

    Its state is the fitness that it has heard since then, from which the library's is rebuilt.
    """

    def __init__(self, config: neat.Config, seed: int, start: Network | None) -> None:
        super().__init__(config, seed)
        self.start, self.network = start, start or self._fresh(1, 0)[0]
        genes = ["bias"] * len(self.network.nodes) + ["weight"] * len(self.network.connections)
        if config.pop_size < 4:
            raise InputError("CMA-ES needs a pop_size of at least 4; raise it")
        if not self.network.connections or len(genes) > MAX_WEIGHTS:
            raise InputError(
                f"CMA-ES tunes the starting network, which must have a connection and at most "
                f"{MAX_WEIGHTS:,} weights; change initial_connection or num_hidden"
            )

        def each_gene(key: str) -> Floats:
            return np.array([getattr(config.genome_config, f"{gene}_{key}") for gene in genes])

        self.centre, self.scale = each_gene("init_mean"), each_gene("init_stdev")
        self.limits = each_gene("min_value"), each_gene("max_value")
        if start:
            self.centre = np.array([gene[1] for gene in (*start.nodes, *start.connections)])
            self.scale = each_gene("mutate_power")
        self.restart()

    def size_problem(self) -> str | None:
        """Why it would take too much memory, if it would."""
        weights = len(self.centre)
        if self.config.pop_size * weights**2 <= MAX_UPDATE:
            return None
        return (
            f"with {weights:,} weights, CMA-ES takes a pop_size of at most "
            f"{MAX_UPDATE // weights**2:,}, or it would need over 1 GB; lower that or num_hidden"
        )

    def restart(self) -> None:
        self.heard: list[list[float]] = []
        seed = derive(Stream.OPTIMISER, self.seed, self.steps) % 2**32
        self.cma = CMA(
            np.zeros(len(self.centre)), 1.0, seed=seed, population_size=self.config.pop_size
        )

    def state(self) -> dict[str, Any]:
        return {**super().state(), "heard": self.heard}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"] - len(state["heard"])
        self.restart()
        for fitness in state["heard"]:
            self._ask()
            self._hear(fitness)
            self.steps += 1

    def _ask(self) -> None:
        if self.heard and self.cma.should_stop():
            self.restart()
        self.asked = [self.cma.ask() for _ in range(self.config.pop_size)]
        if self.start and not self.steps:
            self.asked[0] = np.zeros(len(self.centre))

    def _propose(self) -> list[Network]:
        self._ask()
        networks = [*map(self._network, self.asked)]
        return [self.start, *networks[1:]] if self.start and not self.steps else networks

    def _hear(self, fitness: Sequence[float]) -> None:
        self.heard.append([*fitness])
        self.cma.tell([(point, -value) for point, value in zip(self.asked, fitness, strict=True)])

    def _network(self, point: Floats) -> Network:
        values = iter(np.clip(self.centre + self.scale * point, *self.limits).tolist())
        nodes = [(key, next(values), *rest) for key, _, *rest in self.network.nodes]
        links = [(ends, next(values), enabled) for ends, _, enabled in self.network.connections]
        return replace(self.network, nodes=nodes, connections=links)  # type: ignore[arg-type]
