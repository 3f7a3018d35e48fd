"""Between neat-python's genomes and our networks."""

from operator import attrgetter
from typing import Any

import neat
from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet

from harness.core.game import Policy
from harness.core.network import Network
from harness.errors import InputError

_node = attrgetter("key", "bias", "response", "activation", "aggregation")
_connection = attrgetter("key", "weight", "enabled")
_ACTIVATIONS, _AGGREGATIONS = ActivationFunctionSet().functions, AggregationFunctionSet().functions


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
    if is_usual:
        return network_of(genome, config)
    kind = neat.nn.FeedForwardNetwork if shape.feed_forward else neat.nn.RecurrentNetwork
    policy: Policy = kind.create(genome, config).activate
    return policy
