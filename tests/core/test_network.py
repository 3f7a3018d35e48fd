import math
import random

import neat
import pytest
from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet

from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.optimisers.genomes import network_of
from tests.support import mutated_genomes, neat_config, network_from


def test_every_function_that_neat_python_ships_is_compiled():
    assert set(ACTIVATIONS) == set(ActivationFunctionSet().functions)
    assert set(AGGREGATIONS) == set(AggregationFunctionSet().functions)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activations_agree_at_their_edges(activation):
    brain = network_from(1, 1, [(0, 0.0, 1.0, activation, "sum")], [((-1, 0), 1.0, True)])
    theirs = ActivationFunctionSet().get(activation)
    for z in (0.0, 1e-9, -1e-9, 0.3, -0.3, 1.0, -1.0, 3.5, -3.5, 13, -13, 1e6, -1e6, math.nan):
        assert brain([z]) == [pytest.approx(theirs(z), rel=1e-14, abs=0, nan_ok=True)]


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_mutated_genomes_agree_with_neat_python(feed_forward, seed):
    config = neat_config(
        feed_forward=feed_forward,
        activation_default="random",
        activation_options=ACTIVATIONS,
        aggregation_default="random",
        aggregation_options=AGGREGATIONS,
        response_init_stdev=0.5,
        response_min_value=-2,
        num_hidden=seed % 3,
    )
    kind = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    generator, compared = random.Random(seed), 0
    for genome in mutated_genomes(config, seed, 25):
        theirs, ours = kind.create(genome, config), network_of(genome, config)
        for _ in range(6):
            inputs = [generator.uniform(-2, 2) for _ in range(3)]
            try:
                expected = theirs.activate(inputs)
            except OverflowError:  # neat-python raises where a square is too large; we give inf
                break
            assert ours(inputs) == pytest.approx(expected, rel=1e-7, nan_ok=True)
            compared += 1
    assert compared > 150


@pytest.mark.parametrize(("recurrent", "expected"), [(False, 0.75), (True, 0.0)])
def test_a_node_without_inputs(recurrent, expected):
    network = network_from(1, 1, [(0, 0.75, 1.0, "identity", "sum")], [], recurrent)
    assert network([5.0]) == [expected]


def test_size_counts_only_what_reaches_an_output():
    nodes = [(node, 0.0, 1.0, "sigmoid", "sum") for node in range(4)]
    links = [((-1, 1), 1.0, True), ((1, 0), 1.0, True), ((-1, 2), 1.0, True), ((3, 0), 1.0, False)]
    network = network_from(1, 1, nodes, links)
    assert (network.hidden_nodes, network.live_connections) == (1, 2)
