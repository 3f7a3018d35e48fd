"""The shipped study of NEAT's parts: its game, its variants, and its files."""

import importlib.util
import math
import random

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from harness import Champion, ablate, init, train
from harness.config.shipped import STUDIES
from harness.optimisers.neat.breeding import INSTALLED
from harness.optimisers.neat.population import Population
from harness.studies.ablation import design_ablation
from tests.support import neat_config

FOLDER = STUDIES / "neat-components"


def imported(name):
    spec = importlib.util.spec_from_file_location(name, FOLDER / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def lagrange(_, state, force):
    """The same cart and poles, from the mass matrix of two uniform rods."""
    masses = np.array([0.1, 0.01])
    lengths = np.array([1.0, 0.1])
    angles, spins = state[2::2], state[3::2]
    moments = masses * lengths / 2
    matrix = np.diag([1 + masses.sum(), *(masses * lengths**2 / 3)])
    matrix[0, 1:] = matrix[1:, 0] = moments * np.cos(angles)
    push = force + moments @ (spins**2 * np.sin(angles))
    torques = moments * 9.8 * np.sin(angles) - 0.000002 * spins
    accelerations = np.linalg.solve(matrix, [push, *torques])
    return np.column_stack([state[1::2], accelerations]).ravel()


def test_the_physics_matches_an_independent_integration(monkeypatch):
    monkeypatch.setattr("numba.njit", lambda **_: lambda function: function)  # to save compiling
    poles = imported("poles")
    game = poles.DoublePole()
    generator = np.random.default_rng(0)
    for _ in range(5):
        game.reset()
        expected = np.array([0, 0, math.radians(1), 0, 0, 0])
        has_failed = False
        while not has_failed:
            force = generator.uniform(-10, 10)
            seen, reward, has_failed, *_ = game.step(np.array([force]))
            exact = solve_ivp(lagrange, (0, 0.02), expected, args=[force], rtol=1e-10, atol=1e-12)
            expected = exact.y[:, -1]
            assert seen * poles.SCALES == pytest.approx(expected, rel=1e-3, abs=1e-3)
            assert has_failed == (max(abs(expected[2::2])) > math.radians(36)) == (reward == 0)


def first_genomes(name):
    breeding = INSTALLED._replace(genome=getattr(imported("variants"), name))
    config = neat_config(node_add_prob=0, node_delete_prob=0)
    return list(Population(config, 0, breeding).population.values()), config.genome_config


def test_the_first_hidden_nodes_and_their_genes_are_shared():
    layered, config = first_genomes("HiddenLayer")
    genes = [
        {(gene.key, gene.innovation) for gene in network.connections.values()}
        for network in layered
    ]
    assert (len(genes[0]), genes.count(genes[0])) == (3 * 10 + 10, 30)
    assert config.get_new_node_key({}) == 11
    scattered, _ = first_genomes("RandomStart")
    assert {len(genome.nodes) - 1 for genome in scattered} == set(range(1, 11))
    assert {key for genome in scattered for key in genome.nodes} == set(range(11))


@pytest.mark.parametrize(
    ("name", "off", "from_first"),
    [
        ("RandomStart", 0.875, 0.5),
        ("FairSwitches", 0.5, 0.5),
        ("NoCrossover", 1, 1),
        ("FitterParent", 0, 0),
    ],
)
def test_what_a_child_inherits(name, off, from_first):
    """The first parent is the less fit, and has all its connections off."""
    (first, second, *_), config = first_genomes("NoCrossover")
    first.fitness, second.fitness = 0, 1
    for gene in first.connections.values():
        gene.enabled = False
    inherited = []
    random.seed(0)
    kind = getattr(imported("variants"), name)
    for key in range(300):
        child = kind(key)
        child.configure_crossover(first, second, config)
        for ends, gene in child.connections.items():
            inherited.append((not gene.enabled, gene.weight == first.connections[ends].weight))
    assert np.mean(inherited, axis=0) == pytest.approx([off, from_first], abs=0.07)


def test_a_copy_of_the_folder_runs_its_study_and_its_recipe():
    copy = init("neat-components", "mine")
    assert {path.name for path in copy.files} == {path.name for path in FOLDER.glob("*.*")}
    short = {"env_options.max_episode_steps": 1000, "solved_at": 1000}
    run = train("mine/quick.yaml", settings=short, seed=1000, figures=False)
    assert (run.best_fitness, Champion.load(run.run_dir).policy.nodes[0].bias) == (1000, 0)
    study = ablate("mine", grid=short | {"generations": 2, "pop_size": 6}, seeds=1)
    assert (len(study.arms), study.record.failures) == (5, [])
    for name, arms in (("crossover", 5), ("optimisers", 3), ("three-games", 15)):
        assert len(design_ablation([f"mine/{name}.yaml"]).arms) == arms
