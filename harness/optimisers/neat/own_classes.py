"""NEAT with the user's own subclasses, of which nothing is assumed that can be checked."""

import math
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

import neat

from harness.core.network import Network
from harness.core.optimiser import Evaluate, Step
from harness.core.results import Parents
from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.errors import InputError, RunError, described
from harness.optimisers.neat.breeding import INSTALLED, ElasticReproduction
from harness.optimisers.neat.population import Neat, genome_state
from harness.optimisers.settings import OWN_NODES, Setup


class OwnClassesNeat(Neat):
    """NEAT with the user's classes. They may keep any state, so such a run resumes by replaying."""

    def __init__(self, setup: Setup) -> None:
        self.titles = " and ".join(own.title for own in setup.classes.values())
        # `QuickGenome` takes short cuts that hold only for the library's own breeding.
        types: dict[str, Any] = {"genome": neat.DefaultGenome}
        for key, own in setup.classes.items():
            types[key] = own.type
            setattr(setup.config, f"{key}_config", own.config)
        if "reproduction" in types:
            kind = types["reproduction"]
            types["reproduction"] = type(kind.__name__, (kind, ElasticReproduction), {})
        node_gene = setup.config.genome_config.node_gene_type
        with self._blamed():
            super().__init__(setup, INSTALLED._replace(node_gene=node_gene, **types))
        self.ids: dict[int, int] = {}  # of each genome's network, by the genome's key
        self.unused_ids = count(1)
        self.restored: dict[str, Any] | None = None

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (InputError, RunError):
            raise
        except (Exception, SystemExit) as error:
            # Many of the library's checks have no message, but their line says what they want.
            line = traceback.extract_tb(error.__traceback__)[-1].line
            problem = described(error) if str(error) else f"{described(error).strip()} at `{line}`"
            raise InputError(f"breeding with {self.titles} raised {problem}") from error

    @property
    def upcoming(self) -> Iterable[int]:
        return self.current_networks()

    def current_networks(self) -> dict[int, Network]:
        """A class may change a genome and keep its key. It then gets a new id, and plays again."""
        ids = {}
        networks = {}
        for key, genome in self.population.population.items():
            network = self.network_of(genome, self.population.config)
            known = self.ids.get(key, 0)
            if self.networks.get(known) == network:
                ids[key] = known
                networks[known] = self.networks[known]
            else:
                self._require_playable(network)
                ids[key] = next(self.unused_ids)
                networks[ids[key]] = network
        self.ids = ids
        self.networks = networks
        return networks

    def _require_playable(self, network: Network) -> None:
        problem = network.wiring_problem()
        numbers = [link.weight for link in network.connections]
        for node in network.nodes:
            numbers += (node.bias, node.response)
            if node.activation not in ACTIVATIONS or node.aggregation not in AGGREGATIONS:
                problem = f"a node has {node.activation} and {node.aggregation}. {OWN_NODES}"
        if not all(map(math.isfinite, numbers)):
            problem = "a weight, a bias or a response is not a finite number"
        if problem:
            raise InputError(
                f"breeding with {self.titles} made a genome that cannot play: {problem}"
            )

    def step(self, evaluate: Evaluate) -> Step:
        with self._blamed():
            self.current_networks()
            before = self.ids
            step = super().step(evaluate)
            self.current_networks()
            return step._replace(parents=self._parents(step.parents or {}, before))

    def _parents(self, recorded: Mapping[int, Any], before: Mapping[int, int]) -> Parents:
        """By their ids. A genome that has been changed in place is the child of what it was."""
        parents = {}
        for key, child in self.ids.items():
            known = [before[parent] for parent in recorded.get(key, [key]) if parent in before]
            if known and child != before.get(key):
                parents[child] = (known[0], known[-1])
        return parents

    def restart(self) -> None:
        with self._blamed():
            super().restart()

    def state(self) -> dict[str, Any]:
        """The genomes alone, which `--from` starts a new run with."""
        genomes = self.population.population.values()
        return self.restored or {"genomes": [*map(genome_state, genomes)]}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Only a run that has nothing left to train is restored."""
        self.restored = dict(state)
