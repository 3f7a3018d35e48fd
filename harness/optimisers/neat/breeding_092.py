"""Breeding as in neat-python 0.92, which Cordeiro et al. ran.

Each class undoes what 2.0.0 changed in its parent. Together they draw the same random numbers as
0.92, so a seed gives the very run that it gives there.
"""

import math
import random
from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import neat
from neat.genes import DefaultNodeGene
from neat.graphs import creates_cycle

from harness.core.network import Network, Node
from harness.optimisers.genomes import network_of
from harness.optimisers.neat.breeding import Breeding, QuickGenome, refuse_runaway_growth


class _Queued(int):
    """An id that sorts by its place in a queue, ahead of any plain id.

    Wherever 0.92 takes things in the order it finds them, 2.0.0 sorts them by id. Given these
    ids, its sort leaves them in 0.92's order.
    """

    place: int

    def __lt__(self, other: int) -> bool:
        return self.place < getattr(other, "place", math.inf)

    def __gt__(self, other: int) -> bool:
        return self.place > getattr(other, "place", math.inf)


def _queued(items: Mapping[int, Any], order: Iterable[int]) -> dict[int, Any]:
    """The same items in the same order, under ids that sort as they come in `order`."""
    ids = {key: _Queued(key) for key in items}
    for place, key in enumerate(order):
        ids[key].place = place
    return {ids[key]: item for key, item in items.items()}


def _plain(items: Mapping[int, Any]) -> dict[int, Any]:
    return {int(key): item for key, item in items.items()}


class OldReproduction(neat.DefaultReproduction):  # type: ignore[misc]
    def reproduce(self, config: neat.Config, species: Any, pop_size: int, generation: int) -> Any:
        """Of equally fit genomes, the earlier member is the elite. 2.0.0 takes the newest."""
        for group in species.species.values():
            group.members = _queued(group.members, reversed(group.members))  # the last sorts first
        return _plain(super().reproduce(config, species, pop_size, generation))

    def _adjust_spawn_exact(self, spawn: list[int], pop_size: int, minimum: int) -> list[int]:
        """The population drifts around `pop_size`. 2.0.0 holds it there."""
        refuse_runaway_growth(spawn, pop_size, minimum)
        return spawn


class OldSpeciesSet(neat.DefaultSpeciesSet):  # type: ignore[misc]
    species: dict[int, Any]
    genome_to_species: dict[int, int]

    def speciate(self, config: neat.Config, population: Mapping[int, Any], generation: int) -> None:
        """Genomes join their species in the order of a set of their ids."""
        order = set(iter(population))  # a set made straight from a dict has another order
        self.species = _queued(self.species, self.species)
        super().speciate(config, _queued(population, order), generation)
        self.species = _plain(self.species)
        self.genome_to_species = {}
        for key, species in self.species.items():
            species.members = _plain(species.members)
            self.genome_to_species |= dict.fromkeys(species.members, key)


class OldStagnation(neat.DefaultStagnation):  # type: ignore[misc]
    def update(self, species_set: OldSpeciesSet, generation: int) -> Any:
        """Equally fit species keep their last ranking. 2.0.0 ranks the newest highest."""
        in_order = _queued(species_set.species, species_set.species)
        return super().update(SimpleNamespace(species=in_order), generation)


class OldNodeGene(DefaultNodeGene):  # type: ignore[misc]
    """It has no time constant to mutate, and remembers the bias that it was drawn with."""

    _gene_attributes = tuple(
        attribute
        for attribute in DefaultNodeGene._gene_attributes
        if attribute.name != "time_constant"
    )
    time_constant = 1.0

    def init_attributes(self, config: Any) -> None:
        super().init_attributes(config)
        self.drawn_bias = self.bias


class OldGenome(QuickGenome):
    def configure_crossover(self, first: Any, second: Any, config: Any) -> None:
        """Genes match by their ends, and a disabled one is inherited like any other.

        2.0.0 matches them by innovation number, and then disables three in four of those that
        either parent has disabled.
        """
        fitter, other = (first, second) if first.fitness > second.fitness else (second, first)
        self.connections = _inherited(fitter.connections, other.connections)
        self.nodes = _inherited(fitter.nodes, other.nodes)

    def mutate_add_node(self, config: Any) -> None:
        """A new node keeps the bias that it was drawn with. 2.0.0 sets it to 0."""
        before = set(self.nodes)
        super().mutate_add_node(config)
        for key in self.nodes.keys() - before:
            self.nodes[key].bias = self.nodes[key].drawn_bias

    def mutate_add_connection(self, config: Any) -> None:
        """A new connection may start at an output. In 2.0.0 it never does."""
        target = random.choice([*self.nodes])
        source = random.choice([*self.nodes, *config.input_keys])
        ends = (source, target)
        if ends in self.connections:
            if config.check_structural_mutation_surer():
                self.connections[ends].enabled = True
            return
        joins_outputs = source in config.output_keys and target in config.output_keys
        if joins_outputs or (config.feed_forward and creates_cycle([*self.connections], ends)):
            return
        innovation = config.innovation_tracker.get_innovation_number(*ends, "add_connection")
        self.connections[ends] = self.create_connection(config, *ends, innovation)


def _inherited(genes: Mapping[Any, Any], others: Mapping[Any, Any]) -> dict[Any, Any]:
    """Copies of `genes`. Where `others` has the same gene, each value comes from either."""
    copies = {key: gene.copy() for key, gene in genes.items()}
    for key, copy in copies.items():
        if key in others:
            for attribute in copy._gene_attributes:
                if random.random() <= 0.5:
                    setattr(copy, attribute.name, getattr(others[key], attribute.name))
    return copies


def evaluated_network(genome: Any, config: neat.Config) -> Network:
    """The genome's network, with a constant 0 for each output that 0.92 never evaluates.

    In a feed-forward network, 0.92 skips a node that has no inputs, and so every node that waits
    for it. 2.0.0 gives such a node the activation of its bias.
    """
    network = network_of(genome, config)
    if network.recurrent:
        return network
    skipped: set[int] = set()
    for node in network.wiring.order:
        sources = {source for source, _ in network.wiring.incoming[node]}
        if not sources or sources & skipped:
            skipped.add(node)
    if not skipped:
        return network
    silent = skipped & set(range(network.outputs))
    nodes = [
        Node(node.id, bias=0.0, activation="identity") if node.id in silent else node
        for node in network.nodes
    ]
    connections = [
        link._replace(enabled=False) if link.target in silent else link
        for link in network.connections
    ]
    return replace(network, nodes=nodes, connections=connections)


OF_0_92 = Breeding(
    genome=OldGenome,
    node_gene=OldNodeGene,
    reproduction=OldReproduction,
    species_set=OldSpeciesSet,
    stagnation=OldStagnation,
    network_of=evaluated_network,
)
