import random
from pathlib import Path
from statistics import median

import neat
import pytest

from harness import RunError
from harness.optimisers.genomes import network_of
from harness.optimisers.neat.breeding import ElasticReproduction
from harness.optimisers.neat.population import Population
from harness.runs.champion import Champion
from harness.runs.formats import read_history
from tests.support import neat_config, quick_run, results_of, write


def test_the_papers_experiment_mostly_solves_and_may_outgrow_its_population():
    runs = [quick_run(f"run-{seed}", seed=seed, generations=30) for seed in range(12)]
    assert median(run.solved_generation or 99 for run in runs) <= 20
    assert max(run.best_fitness for run in runs) == pytest.approx(1.8564, abs=5e-5)
    records = [record for run in runs for record in read_history(run.run_dir)]
    assert max(record.population for record in records) > 30
    for record in records:
        sizes = [int(pair.split(":")[1]) for pair in record.species_sizes.split()]
        assert (sum(sizes), len(sizes)) == (record.population, record.species)


@pytest.mark.parametrize("feed_forward", [True, False])
def test_breeding_is_exactly_that_of_stock_neat_python(feed_forward):
    def evaluate(genomes, _):
        for _, genome in genomes:
            genome.fitness = sum(gene.weight for gene in genome.connections.values())

    settings = {"elitism": 2, "pop_size": 60, "feed_forward": feed_forward}
    our_config, their_config = neat_config(**settings), neat_config(**settings)
    theirs, ours = neat.Population(their_config, seed=3), Population(our_config, 3)
    theirs.run(evaluate, 25)
    for _ in range(25):
        ours.advance(evaluate)
    assert len(theirs.species.species) > 1
    assert ours.species.genome_to_species == theirs.species.genome_to_species
    assert [network_of(genome, our_config) for genome in ours.population.values()] == [
        network_of(genome, their_config) for genome in theirs.population.values()
    ]


@pytest.mark.parametrize(
    ("spawn", "pop_size", "expected"),
    [([18, 20], 30, [18, 20]), ([18, 18, 90], 100, [18, 18, 64]), ([40, 57], 100, [42, 58])],
)
def test_the_population_grows_only_when_the_elites_do_not_fit(spawn, pop_size, expected):
    reproduction = ElasticReproduction(None, None, None)
    assert reproduction._adjust_spawn_exact(spawn, pop_size, 18) == expected


def test_runaway_growth_stops_with_its_remedy():
    with pytest.raises(RunError, match="lower elitism"):
        quick_run("run", compatibility_threshold=0.01, pop_size=4, elitism=4, generations=50)


def test_a_run_neither_uses_nor_disturbs_the_callers_generator():
    quick_run("noisy", observers=[lambda *_: random.random()])
    before = random.getstate()
    quick_run("quiet")
    assert random.getstate() == before
    assert results_of("noisy") == results_of("quiet")


def test_extinction_keeps_the_results_and_says_why():
    write("flat.py", "def fitness(outcome): return 0")
    settings = {"fitness": "flat.py", "species_elitism": 0, "max_stagnation": 2}
    run = quick_run("run", generations=50, **settings)
    assert "died out" in run.ended
    assert len(read_history(Path("run"))) == run.generations < 50
    assert quick_run("run", resume=True, generations=60, **settings).history == run.history
    assert quick_run("reset", reset_on_extinction=True, **settings).generations == 8


def test_reaching_the_threshold_saves_that_generation():
    settings = {"no_fitness_termination": False, "fitness_threshold": 0.5, "generations": 99}
    run = quick_run("run", **settings)
    assert "fitness_threshold" in run.ended
    assert Champion.load(run.champion).origin["generation"] == run.generations
    assert quick_run("run", resume=True, **settings).history == run.history
