import neat
import pytest

from harness import Task, evaluate, train
from harness.runs.champion import require_sound_wiring
from tests.support import (
    DATA,
    neat_config,
    reference,
)


def test_a_converted_champion_breeds_in_a_stock_population():
    config, task = (
        neat_config(elitism=2),
        Task(settings={"sensors": reference("immortal").game.sensors, "threshold": 0.5}),
    )
    population = neat.Population(config, seed=0)
    genome = population.population[1] = reference("immortal").to_genome(config)
    genome.key = 1
    population.species.speciate(config, population.population, 0)
    assert population.run(task.eval_genomes, 5).fitness == pytest.approx(1 + 167 / 195)


def test_a_disabled_loop_cannot_be_enabled_by_a_mutation():
    loop = DATA / "faults" / "disabled-loop.json"
    settings = {"enabled_mutate_rate": 0.9}
    networks = []
    train(
        from_=loop,
        settings=settings,
        seed=12,
        generations=3,
        out="run",
        on_generation=lambda generation, _: networks.extend(
            network.policy for network in generation.ranked
        ),
    )
    assert len(networks) >= 90
    for network in networks:
        require_sound_wiring(network, "a mutant")
    assert evaluate("run", episodes=1).episodes[0].frames > 0


def test_a_genome_that_is_made_before_its_population_shares_no_innovation_number():
    bird = reference("immortal")
    config = neat_config(sensors=list(bird.game.sensors))
    genome = bird.to_genome(config)
    population = neat.Population(config, seed=0)
    population.run(lambda genomes, _: [setattr(genome, "fitness", 1) for _, genome in genomes], 3)
    ends_of = {}
    for candidate in (genome, bird.to_genome(config), *population.population.values()):
        for gene in candidate.connections.values():
            assert ends_of.setdefault(gene.innovation, gene.key) == gene.key
