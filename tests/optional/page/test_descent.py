"""The champion's line of descent: as it is kept, worded and shown."""

from itertools import pairwise

import neat
import pytest

from harness import report
from harness.core.network import Connection, Network, Node
from harness.optimisers.genomes import network_of
from harness.optional.page.descent_text import step_sentences
from harness.runs.formats import read_checkpoint
from harness.runs.pedigree import Ancestor, read_descent
from tests.optional.page.browsing import opened
from tests.support import experiment, neat_config, quick_run

SETTINGS = {"seed": 1, "generations": 33}


def true_line(champion, monkeypatch):
    """From the genomes that neat-python hands to crossover, in a run of the same seed."""
    parents = {}
    cross = neat.DefaultGenome.configure_crossover

    def noting(child, first, second, config):
        parents[child] = first if first.fitness > second.fitness else second
        cross(child, first, second, config)

    monkeypatch.setattr(neat.DefaultGenome, "configure_crossover", noting)
    quick_run("again", **SETTINGS)
    config = neat_config()
    line = [next(genome for genome in parents if network_of(genome, config) == champion)]
    while line[0] in parents:
        line.insert(0, parents[line[0]])
    return [(network_of(genome, config).pruned(), genome.fitness) for genome in line]


def test_the_page_shows_the_champions_true_ancestors(browser, monkeypatch):
    run = quick_run("run", **SETTINGS)
    line = true_line(run.best.policy, monkeypatch)
    page = opened(browser, "run")
    page.wait_for_selector("#descent[aria-busy=false]")
    steps = page.locator("#ancestors label").all()
    assert len(steps) == len(line) > 3
    assert steps[-1].inner_text().startswith(f"Generation {run.champion_generation}, the champion")
    marked = 0
    for step, ((parent, _), (network, fitness)) in zip(steps[1:], pairwise(line), strict=True):
        step.click()
        assert f" {fitness:.5g}." in step.locator("b").inner_text()
        weights = page.locator("#ancestor-diagram .weight").all_text_contents()
        expected = [link.weight for link in network.connections]
        assert [*map(float, weights)] == pytest.approx(expected, rel=1e-3)
        new_links = {link.ends for link in network.connections}
        new_links -= {link.ends for link in parent.connections}
        assert page.locator("#ancestor-diagram .new.link").count() == len(new_links)
        assert ("Added" in step.inner_text()) == bool(new_links)
        marked += len(new_links)
    assert marked


def described(folder):
    return [
        (ancestor.generation, ancestor.fitness, ancestor.mate_fitness, ancestor.network)
        for ancestor in read_descent(folder)
    ]


class Unchanged(neat.DefaultGenome):
    pass


def test_the_line_is_the_same_after_resuming_and_with_an_empty_subclass():
    whole = quick_run("whole", **SETTINGS).run_dir
    quick_run("steps", seed=1, generations=9)
    assert described(quick_run("steps", resume=True, **SETTINGS).run_dir) == described(whole)
    assert described(quick_run("own", genome=Unchanged, **SETTINGS).run_dir) == described(whole)


class Discreet(neat.DefaultReproduction):
    def reproduce(self, *arguments):
        population = super().reproduce(*arguments)
        self.ancestors = {}
        return population


def test_a_champion_whose_parents_were_not_recorded_is_not_called_unbred():
    page = report(quick_run("run", reproduction=Discreet, generations=3).run_dir).read_text()
    assert "No parent is recorded before generation 2." in page


def test_lines_that_have_died_out_are_forgotten():
    run = quick_run("run", generations=60, elitism=1)
    assert len(read_checkpoint(run.run_dir).pedigree["ancestors"]) < run.history[-1].played / 8


def test_a_step_says_what_was_added_removed_and_changed():
    direct = [Connection((-1, 0), 1.0), Connection((-2, 0), 2.0), Connection((-3, 0), 3.0)]
    split = [Connection((-1, 7), 1.0), Connection((7, 0), 1.0)]
    moved = [Connection((-2, 0), 2.1), Connection((-3, 0), -3.0)]
    parent = Ancestor(1, fitness=0.5, network=Network(3, 1, [Node(0, 0.0)], direct))
    network = Network(3, 1, [Node(0, 0.1), Node(7, 0.0)], [*split, *moved])
    assert step_sentences(Ancestor(2, parent, 0.25, 0.4, network), experiment().game) == [
        "Fitness fell from 0.5 to 0.4.",
        "Added 1 hidden node and 2 connections (bird_y → node 7, node 7 → flap).",
        "Removed 1 connection (bird_y → flap).",
        "Changed 2 weights (most of all gap_centre → flap, from 3 to -3) "
        "and the bias of flap (from 0 to 0.1).",
        "The other parent drawn for it had a fitness of 0.25.",
    ]
