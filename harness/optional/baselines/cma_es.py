"""CMA-ES, from the `cmaes` library, on the network that NEAT would start from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from harness.core.network import Connection, Network, Node
from harness.core.tape import Floats
from harness.errors import InputError
from harness.optimisers.settings import FITNESS, OptimiserSettings, Setup
from harness.optional.baselines.sampling import Sampler

MIN_POPULATION = 4
MAX_WEIGHTS = 2000  # CMA-ES keeps a matrix of this side
MAX_UPDATE = 60_000_000  # pop_size × weights². An update takes 16 bytes for each, so about 1 GB


class CmaEs(Sampler):
    """Tunes one topology's biases and weights, and starts again when it has converged.

    The library searches around 0 with steps of 1, and `_network` scales its points to the INI's
    values. Its state is rebuilt from the fitness that it has heard, so only that is saved.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.start = setup.start[0] if setup.start else None
        [self.topology] = [self.start] if self.start else self.fresh_networks(1)
        nodes = self.topology.nodes
        connections = self.topology.connections
        genes = ["bias"] * len(nodes) + ["weight"] * len(connections)
        if self.config.pop_size < MIN_POPULATION:
            raise InputError(f"CMA-ES needs a pop_size of at least {MIN_POPULATION}; raise it")
        if not connections or len(genes) > MAX_WEIGHTS:
            raise InputError(
                f"CMA-ES tunes the starting network, which must have a connection and at most "
                f"{MAX_WEIGHTS:,} weights; change initial_connection or num_hidden"
            )

        def from_ini(key: str) -> Floats:
            return np.array([getattr(self.config.genome_config, f"{gene}_{key}") for gene in genes])

        self.lowest = from_ini("min_value")
        self.highest = from_ini("max_value")
        if self.start:
            biases = [node.bias for node in nodes]
            self.centre = np.array(biases + [link.weight for link in connections])
            self.scale = from_ini("mutate_power")
        else:
            self.centre = from_ini("init_mean")
            self.scale = from_ini("init_stdev")
        self.restart()

    def restart(self) -> None:
        from cmaes import CMA

        self.heard: list[list[float]] = []  # each generation's fitness, since this restart
        origin = np.zeros(len(self.centre))
        seed = self.step_seed % 2**32
        self.cma = CMA(origin, sigma=1.0, seed=seed, population_size=self.config.pop_size)

    def propose(self) -> list[Network]:
        self._ask()
        networks = [self._network(point) for point in self.asked]
        if self.start and not self.steps:
            networks[0] = self.start  # intact, even if it has a value beyond the INI's limits
        return networks

    def hear(self, fitness: Sequence[float]) -> None:
        self.heard.append(list(fitness))
        costs = [-value for value in fitness]  # the library minimises
        self.cma.tell(list(zip(self.asked, costs, strict=True)))

    def state(self) -> dict[str, Any]:
        return {**super().state(), "heard": self.heard}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"] - len(state["heard"])
        self.restart()
        for fitness in state["heard"]:
            self._ask()
            self.hear(fitness)
            self.steps += 1

    def _ask(self) -> None:
        if self.heard and self.cma.should_stop():
            self.restart()
        self.asked = [self.cma.ask() for _ in range(self.config.pop_size)]
        if self.start and not self.steps:
            self.asked[0] = np.zeros(len(self.centre))

    def _network(self, point: Floats) -> Network:
        scaled = np.clip(self.centre + self.scale * point, self.lowest, self.highest)
        values = iter(scaled.tolist())  # the biases, and then the weights
        nodes = [
            Node(node.id, next(values), node.response, node.activation, node.aggregation)
            for node in self.topology.nodes
        ]
        connections = [
            Connection(link.ends, next(values), link.enabled) for link in self.topology.connections
        ]
        return replace(self.topology, nodes=nodes, connections=connections)


class CmaEsSettings(OptimiserSettings):
    """CMA-ES has no keys of its own. It takes its first steps from the INI file."""

    libraries = ("cmaes",)
    glossary: ClassVar[Mapping[str, str]] = {
        "CMA-ES": "Searches for the weights of a network whose shape never changes. It draws them "
        "from a cloud, and then moves and stretches the cloud towards the best draws.",
        "Generation": "A set of networks drawn from that cloud, which all play the same scenarios.",
        "Fitness": FITNESS,
    }

    @property
    def title(self) -> str:
        return "CMA-ES"

    def build(self, setup: Setup) -> CmaEs:
        return CmaEs(setup)

    def room_for_start(self, pop_size: int) -> int:
        return 1

    def uses_ini_key(self, key: str, has_start: bool) -> bool:
        is_step_size = has_start and key in ("weight_mutate_power", "bias_mutate_power")
        return is_step_size or super().uses_ini_key(key, has_start)

    def check(self, setup: Setup) -> None:
        self.build(setup)

    def size_problem(self, setup: Setup) -> str | None:
        weights = len(self.build(setup).centre)
        if setup.config.pop_size * weights**2 <= MAX_UPDATE:
            return None
        return (
            f"with {weights:,} weights, CMA-ES takes a pop_size of at most "
            f"{MAX_UPDATE // weights**2:,}, or it would need over 1 GB; lower that or num_hidden"
        )
