"""Between neat-python's genomes and our networks."""

from collections.abc import Mapping, Sequence
from itertools import count
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import neat
from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet
from neat.genes import DefaultConnectionGene, DefaultNodeGene
from neat.graphs import creates_cycle

from harness.core.network import Connection, Network
from harness.core.policy import Policy
from harness.errors import InputError

_node = attrgetter("key", "bias", "response", "activation", "aggregation")
_connection = attrgetter("key", "weight", "enabled")
_ACTIVATIONS, _AGGREGATIONS = ActivationFunctionSet().functions, AggregationFunctionSet().functions
_UNUSED_TIME_CONSTANTS = {
    "time_constant_init_mean": 1,
    "time_constant_init_stdev": 0,
    "time_constant_mutate_rate": 0,
    "time_constant_replace_rate": 0,
}


def network_of(genome: neat.DefaultGenome, config: neat.Config) -> Network:
    """A copy that later generations cannot change."""
    shape = config.genome_config
    return Network(
        shape.num_inputs,
        shape.num_outputs,
        list(map(_node, genome.nodes.values())),
        list(map(_connection, genome.connections.values())),
        not shape.feed_forward,
    )


def has_time_constants(settings: Mapping[str, Any]) -> bool:
    """Whether an INI's values give nodes time constants of their own, which only a CTRNN uses."""
    return any(settings.get(key, usual) != usual for key, usual in _UNUSED_TIME_CONSTANTS.items())


def policy_of(genome: Any, config: Any, inputs: int, outputs: int) -> Policy:
    """Our network if the genome's nodes are all the library's own, or else the library's."""
    try:
        shape = config.genome_config
        is_usual = all(
            shape.activation_defs.get(node.activation) is _ACTIVATIONS.get(node.activation)
            and shape.aggregation_defs.get(node.aggregation) is _AGGREGATIONS.get(node.aggregation)
            for node in genome.nodes.values()
        )
    except AttributeError as error:
        raise InputError(
            f"give a genome with neat-python's usual nodes, and its config ({error}). "
            "For any other network, call task.fitness(network.activate)"
        ) from None
    if (shape.num_inputs, shape.num_outputs) != (inputs, outputs):
        raise InputError(
            f"the config has {shape.num_inputs} inputs and {shape.num_outputs} outputs, and the "
            f"task {inputs} and {outputs}; change num_inputs, or give settings={{'sensors': [...]}}"
        )
    if has_time_constants(vars(shape)):
        raise InputError(
            "the config's time constants are a CTRNN's, which would be played as an ordinary "
            "network; give task.fitness a function that calls its advance"
        )
    if is_usual:
        return network_of(genome, config)
    kind = neat.nn.FeedForwardNetwork if shape.feed_forward else neat.nn.RecurrentNetwork
    policy: Policy = kind.create(genome, config).activate
    return policy


def genome_of(network: Network, config: neat.Config | None = None, key: int = 0) -> Any:
    """With a config, the genome is of its class, and can breed in its population."""
    shape = config.genome_config if config else None
    genome = (config.genome_type if config else neat.DefaultGenome)(key)
    for node, *values in network.nodes:
        gene = genome.nodes[node] = (shape.node_gene_type if shape else DefaultNodeGene)(node)
        gene.time_constant = getattr(shape, "time_constant_init_mean", 1.0)
        gene.bias, gene.response, gene.activation, gene.aggregation = values
    for ends, weight, enabled in _without_disabled_loops(network):
        number = _innovation_number(ends, shape)
        gene = (shape.connection_gene_type if shape else DefaultConnectionGene)(ends, number)
        gene.weight = weight
        gene.enabled = enabled
        genome.connections[ends] = gene
    if shape:  # later nodes must not take these ids
        shape.node_indexer = count(max(next(shape.node_indexer or count()), max(genome.nodes) + 1))
    return genome


def _without_disabled_loops(network: Network) -> Sequence[Connection]:
    """A mutation may enable any connection, so in a feed-forward genome none may close a loop."""
    if network.recurrent:
        return network.connections
    safe = {ends for ends, _, enabled in network.connections if enabled}
    for ends, _, enabled in network.connections:
        if not enabled and not creates_cycle(safe, ends):
            safe.add(ends)
    return [(ends, weight, on) for ends, weight, on in network.connections if ends in safe]


def _innovation_number(ends: tuple[int, int], shape: Any) -> int:
    if shape and shape.innovation_tracker:
        number: int = shape.innovation_tracker.get_innovation_number(*ends, "initial_connection")
        return number
    # There is no population yet. It will count up from 1, so it cannot reach a negative number.
    source, target = ends
    return -1 - ((target << 64) + source % 2**64)


def neat_network_of(network: Network) -> Any:
    shape = SimpleNamespace(
        input_keys=[-1 - index for index in range(network.inputs)],
        output_keys=[*range(network.outputs)],
        activation_defs=ActivationFunctionSet(),
        aggregation_function_defs=AggregationFunctionSet(),
    )
    kind = neat.nn.RecurrentNetwork if network.recurrent else neat.nn.FeedForwardNetwork
    return kind.create(genome_of(network), SimpleNamespace(genome_config=shape))
