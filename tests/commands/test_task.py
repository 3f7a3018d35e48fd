"""`Task` with random players, and in other processes."""

import pickle
import random
import subprocess
import sys
from pathlib import Path

import neat
import numpy as np
import pytest

from harness import InputError, Task, evaluate, train
from harness.runs.champion import Champion
from tests.support import DATA, neat_config, write

RANDOM_COURSE = {"scenarios": [{"pipes": 5}]}


PARALLEL = """
import multiprocessing, sys
import neat, harness
from tests.support import neat_config

task = harness.Task(settings={"scenarios": [{"pipes": 5}]}, fitness="mine.py", seed=2)


def with_its_own_copy(genome, config):
    return task.fitness(lambda values: 0)


def evolve(evaluate):
    population = neat.Population(neat_config(pop_size=6, elitism=1, node_add_prob=0), seed=0)
    population.add_reporter(statistics := neat.StatisticsReporter())
    population.run(evaluate, 3)
    return statistics.get_fitness_mean()


if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    with neat.ParallelEvaluator(1, task.eval_genome) as pool:

        def evaluate(genomes, config):
            task.next_generation()
            pool.evaluate(genomes, config)

        print(evolve(evaluate))
        task.generation = 0
        print(evolve(task.eval_genomes))
        pool.eval_function = with_its_own_copy
        try:
            evolve(pool.evaluate)
        except harness.InputError as error:
            print(error)
"""


def by_hand(values):
    return [values[0] > values[1] - 36]


def at_random(_):
    return [random.random() < 0.07]


def test_a_trace_is_of_the_episode_that_was_played():
    random.seed(0)
    heights = []

    def noting(values):
        heights.append(values[0])
        return at_random(values)

    outcomes = Task().play(noting)
    champion = Champion(Task().game, noting)
    outcomes = [*outcomes, *evaluate(champion, episodes=3).episodes]
    played = list(heights)
    assert np.concatenate([outcome.trace.bird_y for outcome in outcomes]).tolist() == played
    assert heights == played


def test_a_random_policy_draws_from_the_callers_generator_under_any_fitness():
    task = Task(fitness=lambda outcome: outcome.frames)
    found = []
    for _ in range(2):
        random.seed(0)
        found.append([task.fitness(at_random) for _ in range(10)])
    assert found[0] == found[1]
    assert len(set(found[0])) > 5


def test_an_unseeded_task_has_courses_of_its_own_and_says_its_seed():
    tasks = [Task(settings={"scenarios": [{"pipes": 50}]}) for _ in range(5)]
    tops = [tuple(task.play(by_hand)[0].trace.gap_top) for task in tasks]
    assert len(set(tops)) > 1
    again = Task(settings={"scenarios": [{"pipes": 50}]}, seed=tasks[0].seed)
    assert tuple(again.play(by_hand)[0].trace.gap_top) == tops[0]


@pytest.mark.parametrize("name", ["paper", "pong-minimal"])
def test_a_task_and_its_outcomes_can_be_pickled(name):
    settings = RANDOM_COURSE if name == "paper" else {}
    task = Task(name, settings=settings, fitness=lambda outcome: 3 * outcome.frames)
    task.next_generation()
    task.next_generation()
    outputs = len(task.game.output_names)

    def policy(values):
        return [values[0] > values[1] - 36] * outputs

    outcome = task.play(policy)[0]
    copy, copied_outcome = pickle.loads(pickle.dumps([task, outcome]))
    assert (copy.generation, copy.fitness(policy)) == (2, task.fitness(policy))
    assert (copied_outcome, copy.play(policy)[0]) == (outcome, outcome)
    assert (copied_outcome.trace == outcome.trace).all()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_parallel_evaluation_gives_the_run_of_eval_genomes(method, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(DATA.parents[1]))
    write("mine.py", "def fitness(outcome): return outcome.frames + outcome.gap_top")
    script = write("script.py", PARALLEL)
    said = subprocess.check_output([sys.executable, script, method], text=True)
    parallel, serial, refusal = said.splitlines()
    assert parallel == serial
    assert "random scenarios would never change" in refusal


def test_one_genome_at_a_time_is_refused_where_it_would_give_another_run():
    config = neat_config()
    genome = neat.Population(config).population[1]
    assert Task().eval_genome(genome, config) == Task().fitness(
        Task().champion(genome, config).policy
    )
    with pytest.raises(InputError, match=r"call task\.next_generation"):
        Task(settings=RANDOM_COURSE).eval_genome(genome, config)
    with pytest.raises(InputError, match="needs the whole generation"):
        Task(settings={"combine": lambda members, _: [0]}).eval_genome(genome, config)


def test_a_ctrnn_is_not_played_as_an_ordinary_network():
    config = neat_config(neat_config=Path(DATA, "faults", "ctrnn.ini"))
    genomes = neat.Population(config).population.items()
    with pytest.raises(InputError, match="CTRNN"):
        Task().eval_genomes(genomes, config)


def test_a_stock_loop_gets_the_fitness_that_training_gives(engine):
    config, seen = neat_config(), []
    population, task = neat.Population(config, seed=5), Task(engine=engine)
    genomes = list(population.population.items())[:6]
    task.eval_genomes(genomes, config)
    train(
        seed=5,
        generations=1,
        save=False,
        on_generation=lambda generation, _: seen.extend(generation.ranked),
    )
    trained = {generation.key: generation.fitness for generation in seen}
    for key, genome in genomes:
        theirs = neat.nn.FeedForwardNetwork.create(genome, config)
        assert genome.fitness == trained[key] == task.fitness(theirs.activate)


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("name", ["backwards", "sigmoid"])
def test_a_custom_activation_is_played_frame_by_frame(name, feed_forward):
    config, task = neat_config(feed_forward=feed_forward), Task()
    genomes = list(neat.Population(config, seed=0).population.items())
    task.eval_genomes(genomes, config)
    expected = [genome.fitness for _, genome in genomes]
    config.genome_config.add_activation(name, lambda z: neat.activations.sigmoid_activation(-z))
    for _, genome in genomes:
        genome.nodes[0].activation, genome.nodes[0].response = name, -1
        genome.nodes[0].bias *= -1
    task.eval_genomes(genomes, config)
    assert [genome.fitness for _, genome in genomes] == expected
    champion = task.champion(genomes[0][1], config)
    assert evaluate(champion, episodes=1).episodes[0].frames > 0
    with pytest.raises(InputError, match="custom activation"):
        champion.save("champion.json")


def test_any_function_is_a_policy_and_random_scenarios_change_with_each_generation():
    task, config = Task(settings={"scenarios": [{"pipes": 9}]}), neat_config()
    [first] = task.play(lambda values: values[0] > values[1] - 36)
    assert first.score > 0
    assert task.play(lambda values: np.array([values[0] > values[1] - 36])) == [first]
    task.eval_genomes([], config), task.eval_genomes([], config)
    assert task.play(lambda values: values[0] > values[1] - 36) != [first]
