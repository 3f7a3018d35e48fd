import json
import random
from pathlib import Path

import pytest

from harness import InputError, ablate, evaluate, train
from harness.optimisers.neat.breeding import INSTALLED
from harness.optimisers.neat.breeding_092 import OF_0_92
from harness.optimisers.neat.population import Population
from tests.support import DATA, neat_config, quick_run, results_of

# Recorded from the real neat-python 0.92, with `fitness_of` below and these changes to paper.ini.
RECORDED = json.loads((DATA / "neat-0.92.json").read_text())


def fitness_of(outputs):
    """Coarse, so that genomes and species often tie."""
    return round(sum(outputs), 1)


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["name"])
def test_a_seed_gives_the_run_that_it_gives_on_the_real_library(case):
    config = neat_config(**case["settings"])
    population = Population(config, case["seed"], OF_0_92)
    means = []

    def evaluate_all(genomes, _):
        for _, genome in genomes:
            network = OF_0_92.network_of(genome, config)
            genome.fitness = fitness_of([network([x, -0.2, 0.1])[0] for x in (-0.3, 0.1, 0.2)])
        means.append(sum(genome.fitness for _, genome in genomes) / len(genomes))

    for _ in case["mean_fitness"]:
        population.advance(evaluate_all)
    species = [[key, [*species.members]] for key, species in population.species.species.items()]
    assert means == pytest.approx(case["mean_fitness"])
    assert species == case["species"]


@pytest.mark.parametrize(
    ("breeding", "elites"), [(OF_0_92, range(1, 19)), (INSTALLED, range(13, 31))]
)
def test_of_equally_fit_genomes_0_92_keeps_the_older_and_2_0_the_newer(breeding, elites):
    def all_equal(genomes, _):
        for _, genome in genomes:
            genome.fitness = 1.0

    population = Population(neat_config(compatibility_threshold=100), 0, breeding)
    population.advance(all_equal)
    assert {key for key in population.population if key <= 30} == set(elites)


@pytest.mark.parametrize(("breeding", "is_silent"), [(OF_0_92, True), (INSTALLED, False)])
def test_in_0_92_a_node_without_inputs_silences_the_output_that_it_feeds(breeding, is_silent):
    config = neat_config()
    genome = Population(config, 0, breeding).population[1]
    random.seed(0)
    genome.mutate_add_node(config.genome_config)
    for (_, target), gene in genome.connections.items():
        gene.enabled = target == 0
    assert (breeding.network_of(genome, config)([0.1, 0.1, 0.1]) == [0.0]) == is_silent


@pytest.mark.parametrize("settings", [{}, {"feed_forward": False, "elitism": 2}])
def test_it_resumes_exactly(settings):
    settings = {"breeding": 0.92, "compatibility_threshold": 2, **settings}
    whole = quick_run("whole", generations=30, **settings)
    for generations in (1, 13, 30):
        quick_run("parts", resume=True, generations=generations, **settings)
    assert max(record.species for record in whole.history) > 2
    assert results_of("parts") == results_of("whole")
    assert evaluate("parts", episodes=1).mean_score >= 0


def test_it_gives_one_history_on_both_engines(real_ple):
    fast = quick_run("fast", breeding=0.92, generations=4)
    assert quick_run("ple", breeding=0.92, generations=4, engine="ple").history == fast.history


@pytest.mark.parametrize("version", [2, 2.0, "2.0", "2.0.0"])
def test_the_installed_version_is_the_default_however_it_is_written(version):
    default = quick_run("default", generations=4)
    quick_run("named", generations=2)
    assert (
        quick_run("named", resume=True, generations=4, breeding=version).history == default.history
    )


def test_it_is_a_key_like_any_other():
    study = ablate(grid={"breeding": [2.0, 0.92], "generations": 3}, seeds=1, proofs=0, out="study")
    assert [row["breeding"] for row in study.rows] == ["2.0", "0.92"]
    assert study.rows[0]["frames"] != study.rows[1]["frames"]

    first = train(settings={"breeding": 0.92}, seed=0, generations=2, out="first")
    train(from_="first", generations=1, out="second")
    assert "breeding: '0.92'" in Path("second/experiment.yaml").read_text()
    with pytest.raises(InputError, match=r"breeding was 0\.92 and is now 2\.0"):
        train("paper", out=first.run_dir, resume=True)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("paper", {"breeding": 1.1}, r"unknown version '1\.1'; choose from: 0\.92, 2\.0"),
        (
            "paper",
            {"breeding": 0.92, "optimiser": "cma"},
            "breeding has no effect, as cma does not use it",
        ),
        ("dqn-state", {"breeding": 0.92}, "breeding has no effect, as dqn does not use it"),
    ],
)
def test_it_is_refused_where_it_means_nothing(name, settings, message):
    with pytest.raises(InputError, match=message):
        train(name, settings=settings, save=False)
