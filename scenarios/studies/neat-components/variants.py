"""NEAT with one part taken out, as subclasses of neat-python's genome."""

import random
from itertools import count
from typing import Any

import neat

HIDDEN_NODES = 10


class NoCrossover(neat.DefaultGenome):
    """A child starts as a copy of the first of its two parents, who are drawn at random."""

    def configure_crossover(self, first: Any, second: Any, config: Any) -> None:
        self.nodes = {key: gene.copy() for key, gene in first.nodes.items()}
        self.connections = {key: gene.copy() for key, gene in first.connections.items()}


class HiddenLayer(neat.DefaultGenome):
    """A first genome has ten hidden nodes, each joined to every input and every output.

    `num_hidden` would give each genome's nodes ids of their own, so that no genes would match.
    """

    def configure_new(self, config: Any) -> None:
        for key in range(config.num_outputs + self.first_hidden_nodes()):
            self.nodes[key] = self.create_node(config, key)
        config.node_indexer = config.node_indexer or count(config.num_outputs + HIDDEN_NODES)
        for ends in self.first_connections(config):
            number = config.innovation_tracker.get_innovation_number(*ends, "initial_connection")
            self.connections[ends] = self.create_connection(config, *ends, number)

    def first_hidden_nodes(self) -> int:
        return HIDDEN_NODES

    def first_connections(self, config: Any) -> list[tuple[int, int]]:
        return list(self.compute_full_connections(config, direct=False))


class RandomStart(HiddenLayer):
    """A first genome has from one to ten hidden nodes, and each possible connection by a coin."""

    def first_hidden_nodes(self) -> int:
        return random.randint(1, HIDDEN_NODES)

    def first_connections(self, config: Any) -> list[tuple[int, int]]:
        possible = self.compute_full_connections(config, direct=True)
        return [ends for ends in possible if random.random() < 0.5]


class FitterParent(NoCrossover):
    """A child starts as a copy of the fitter parent, whose structure crossover also favours."""

    def configure_crossover(self, first: Any, second: Any, config: Any) -> None:
        fitter = first if first.fitness > second.fitness else second
        super().configure_crossover(fitter, fitter, config)


class FairSwitches(neat.DefaultGenome):
    """Crossover in which a connection is on or off as in either parent, by a coin.

    neat-python tosses that coin, and then also turns it off three times in four if either
    parent has it off.
    """

    def configure_crossover(self, first: Any, second: Any, config: Any) -> None:
        super().configure_crossover(first, second, config)
        for key, gene in self.connections.items():
            if key in first.connections and key in second.connections:
                gene.enabled = random.choice([first, second]).connections[key].enabled
