"""A diagram shows every number of the sum, and nothing covers anything else."""

from itertools import combinations, pairwise

import numpy as np
import pygame
import pytest
from matplotlib.text import Text

from harness import Champion
from harness.games.flappy.flight import Flight
from harness.views.figures.topology import topology_figure
from harness.views.layout import lay_out
from harness.views.window.courses import Courses
from harness.views.window.solo import Solo
from harness.views.window.stage import Board
from tests.support import network_from, random_networks, reference

NODES = [
    (0, -0.25, 1.0, "sigmoid", "sum"),
    (1, 0.75, 2.0, "tanh", "max"),
    (2, 9.5, 1, "sin", "sum"),
]
LINKS = [((-1, 1), 0.5, True), ((1, 0), -1.5, True), ((-2, 0), 0.002, True), ((-3, 2), 7.0, True)]
NUMBERS = ["0.5", "-1.5", "0.002", "bias -0.25", "bias 0.75", "response 2", "max, not sum"]
FUNCTIONS = ["sigmoid gives 1 / (1 + exp(-5 z))", "tanh gives tanh(2.5 z)", "is at least 0.4"]


def champion():
    return Champion(reference("printed").game, network_from(3, 1, NODES, LINKS))


def distance(point, start, end):
    along = np.subtract(end, start)
    share = np.clip(np.subtract(point, start) @ along / (along @ along), 0, 1)
    return np.linalg.norm(np.subtract(point, start) - share * along)


@pytest.mark.parametrize("recurrent", [False, True])
@pytest.mark.parametrize("with_weights", [False, True])
def test_no_node_lies_on_a_connection_and_no_weight_on_another(recurrent, with_weights):
    networks = random_networks(0, 3, 2, recurrent, num_hidden=2, conn_delete_prob=0)
    assert max(network.hidden_nodes for network in networks) > 4
    for network in networks:
        layout = lay_out(network.pruned(), with_weights)
        row = 1 / layout.rows
        for ends, path in layout.paths.items():
            for node in layout.nodes.keys() - set(ends):
                assert min(distance(layout.nodes[node], *line) for line in pairwise(path)) > 0.01
        places = [*layout.nodes.values(), *layout.weights.values()]
        for (x1, y1), (x2, y2) in combinations(places, 2):
            assert x1 != x2 or abs(y1 - y2) > 0.99 * row
        assert all(0 < y < 1 for _, y in places)


def test_the_figure_has_every_number_and_leaves_out_the_dead_node():
    bird = champion()
    figure = topology_figure(bird.policy, bird.game, "")
    text = "\n".join(text.get_text() for text in figure.findobj(Text))
    assert set(NUMBERS) <= set(text.splitlines())
    assert all(functions in text for functions in FUNCTIONS)
    assert "9.5" not in text
    assert "no effect: 1 node and 1 connection" in text


def written_by(bird, monkeypatch):
    written = []
    monkeypatch.setattr(Board, "write", lambda _, text, *rest, **more: written.append(text))
    flight = Flight(gaps=(100,))
    show = Solo(bird, Courses(flight, iter([flight]), ""), "fast")
    show.step()
    show.draw(pygame.Surface(show.size))
    return written


def test_the_window_has_every_number_and_the_outputs_sum(monkeypatch):
    written = written_by(champion(), monkeypatch)
    assert set(NUMBERS) <= set(written)
    assert all(functions in " ".join(written) for functions in FUNCTIONS)
    assert f"z = {-0.25 - 1.5 * 1 + 0.002 * 200:.3g}" in written


def test_the_window_states_a_perceptrons_rule(monkeypatch):
    bird = reference("authors-checkpoint")
    assert "bird_y >=" in bird.rule
    assert bird.rule in " ".join(written_by(bird, monkeypatch))
