"""Between neat-python's genomes and our networks."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import neat
from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet
from neat.genes import DefaultConnectionGene, DefaultNodeGene
from neat.graphs import creates_cycle

from harness.core.network import Connection, Network, Node, input_id
from harness.core.policy import Policy
from harness.errors import InputError

_node = attrgetter("key", "bias", "response", "activation", "aggregation")
_connection = attrgetter("key", "weight", "enabled")
# These skip the named tuples' own constructors, which are slow for the millions that a run makes.
_new_node = partial(tuple.__new__, Node)
_new_connection = partial(tuple.__new__, Connection)
_ACTIVATIONS = ActivationFunctionSet().functions
_AGGREGATIONS = AggregationFunctionSet().functions
_UNUSED_TIME_CONSTANTS = {
    "time_constant_init_mean": 1,
    "time_constant_init_stdev": 0,
    "time_constant_mutate_rate": 0,
    "time_constant_replace_rate": 0,
}


def network_of(genome: neat.DefaultGenome, config: neat.Config) -> Network:
    """The genome's network, as a copy that later generations cannot change."""
    genome_config = config.genome_config
    return Network(
        genome_config.num_inputs,
        genome_config.num_outputs,
        list(map(_new_node, map(_node, genome.nodes.values()))),
        list(map(_new_connection, map(_connection, genome.connections.values()))),
        not genome_config.feed_forward,
    )


def has_time_constants(settings: Mapping[str, Any]) -> bool:
    """Whether an INI's values give nodes time constants of their own, which only a CTRNN uses."""
    return any(settings.get(key, usual) != usual for key, usual in _UNUSED_TIME_CONSTANTS.items())


def policy_of(genome: Any, config: Any, inputs: int, outputs: int) -> Policy:
    """Our network if the genome's nodes are all the library's own, or else the library's."""
    try:
        genome_config = config.genome_config
        is_usual = all(
            genome_config.activation_defs.get(node.activation) is _ACTIVATIONS.get(node.activation)
            and genome_config.aggregation_defs.get(node.aggregation)
            is _AGGREGATIONS.get(node.aggregation)
            for node in genome.nodes.values()
        )
    except AttributeError as error:
        raise InputError(
            f"give a genome with neat-python's usual nodes, and its config ({error}). "
            "For any other network, call task.fitness(network.activate)"
        ) from None
    if (genome_config.num_inputs, genome_config.num_outputs) != (inputs, outputs):
        raise InputError(
            f"the config has {genome_config.num_inputs} inputs and "
            f"{genome_config.num_outputs} outputs, and the task {inputs} and {outputs}; "
            "change num_inputs, or give settings={'sensors': [...]}"
        )
    if has_time_constants(vars(genome_config)):
        raise InputError(
            "the config's time constants are a CTRNN's, which would be played as an ordinary "
            "network; give task.fitness a function that calls its advance"
        )
    if is_usual:
        return network_of(genome, config)
    kind = neat.nn.FeedForwardNetwork if genome_config.feed_forward else neat.nn.RecurrentNetwork
    policy: Policy = kind.create(genome, config).activate
    return policy


def genome_of(network: Network, config: neat.Config | None = None, key: int = 0) -> Any:
    """The network as a genome. With a config, it can breed in that config's population."""
    genome_config = config.genome_config if config else None
    genome = (config.genome_type if config else neat.DefaultGenome)(key)
    for node in network.nodes:
        gene = (genome_config.node_gene_type if genome_config else DefaultNodeGene)(node.id)
        gene.bias = node.bias
        gene.response = node.response
        gene.activation = node.activation
        gene.aggregation = node.aggregation
        gene.time_constant = getattr(genome_config, "time_constant_init_mean", 1.0)
        genome.nodes[node.id] = gene
    for ends, weight, enabled in _without_disabled_loops(network):
        number = _innovation_number(ends, genome_config)
        gene = (genome_config.connection_gene_type if genome_config else DefaultConnectionGene)(
            ends, number
        )
        gene.weight = weight
        gene.enabled = enabled
        genome.connections[ends] = gene
    if genome_config:  # later nodes must not take these ids
        next_id = next(genome_config.node_indexer) if genome_config.node_indexer else 0
        genome_config.node_indexer = count(max(next_id, max(genome.nodes) + 1))
    return genome


def _without_disabled_loops(network: Network) -> Sequence[Connection]:
    """A mutation may enable any connection, so in a feed-forward genome none may close a loop."""
    if network.recurrent:
        return network.connections
    safe = {link.ends for link in network.connections if link.enabled}
    for link in network.connections:
        if not link.enabled and not creates_cycle(safe, link.ends):
            safe.add(link.ends)
    return [link for link in network.connections if link.ends in safe]


def _innovation_number(ends: tuple[int, int], genome_config: Any) -> int:
    if genome_config and genome_config.innovation_tracker:
        number: int = genome_config.innovation_tracker.get_innovation_number(
            *ends, "initial_connection"
        )
        return number
    # There is no population yet. It will count up from 1, so it cannot reach a negative number.
    source, target = ends
    return -1 - ((target << 64) + source % 2**64)


def neat_network_of(network: Network) -> Any:
    """The same network as neat-python's `FeedForwardNetwork` or `RecurrentNetwork`."""
    genome_config = SimpleNamespace(
        input_keys=[input_id(index) for index in range(network.inputs)],
        output_keys=[*range(network.outputs)],
        activation_defs=ActivationFunctionSet(),
        aggregation_function_defs=AggregationFunctionSet(),
    )
    kind = neat.nn.RecurrentNetwork if network.recurrent else neat.nn.FeedForwardNetwork
    return kind.create(genome_of(network), SimpleNamespace(genome_config=genome_config))
