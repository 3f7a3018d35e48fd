"""The documented Python calls, with objects."""

import gc
import importlib
import inspect
import pickle
import random
import subprocess
import sys
from pathlib import Path

import neat
import numpy as np
import pytest
import typer

import harness
from harness import InputError, Task, ablate, evaluate, prove, train
from harness.cli.app import app
from harness.config.shipped import NEAT_CONFIGS
from tests.support import neat_config, reference, results_of, rows, run_page, write


def test_the_python_page_runs_as_written():
    write("my.ini", (NEAT_CONFIGS / "low-elitism.ini").read_text())
    run_page("python.md")
    assert evaluate("winner.json").mean_score > 1


def test_a_stock_loop_gets_the_fitness_that_training_gives(engine):
    config, seen = neat_config(), []
    population, task = neat.Population(config, seed=5), Task(engine=engine)
    genomes = list(population.population.items())[:6]
    task.eval_genomes(genomes, config)
    train(seed=5, generations=1, save=False, on_generation=lambda each, _: seen.extend(each.ranked))
    trained = {each.key: each.fitness for each in seen}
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


def test_train_takes_a_function_reporters_and_a_callback_that_stops_it(capsys):
    calls, statistics = [], neat.StatisticsReporter()
    reporters = [statistics, neat.Checkpointer(1), neat.StdOutReporter(False)]
    options = {"seed": 0, "fitness": lambda outcome: calls.append(1) or outcome.frames}

    def enough(generation, _):
        return generation.record.generation == 6

    run = train(reporters=reporters, on_generation=enough, out="reported", **options)
    assert (run.generations, run.ended, len(calls) >= 540) == (6, "stopped by on_generation", True)
    assert statistics.best_genome().fitness == run.best_fitness
    assert "meets fitness threshold" not in capsys.readouterr().out
    train(generations=6, out="plain", **options)
    assert results_of("reported") == results_of("plain")


def test_a_function_resumes_only_as_itself():
    def scaled(factor):
        return lambda outcome: factor * outcome.frames

    train(fitness=scaled(1), seed=0, generations=2, out="run")
    assert "factor * outcome.frames" in Path("run/fitness.txt").read_text()
    with pytest.raises(InputError, match="does not repeat"):
        train(fitness=scaled(2), out="run", resume=True, generations=4)
    with pytest.raises(InputError, match="pass it again"):
        train(out="run", resume=True, generations=4)
    resumed = train(fitness=scaled(1), out="run", resume=True, generations=4)
    assert resumed.history == train(fitness=scaled(1), seed=0, generations=4, save=False).history


SCRIPT = """
import harness, helper
from random import random
helper.SIGN, calls = -1, []
def mine(outcome):
    calls.append(1)
    return helper.SIGN * outcome.frames + len(calls) % 3 + random()
print("once")
harness.ablate(grid={"fitness": [mine], "generations": 2}, seeds=2, jobs=1, proofs=0, out="out")
print(harness.train(fitness=mine, seed=1, generations=2, save=False).best_fitness)
"""


def test_a_scripts_function_works_in_a_study_without_a_guard():
    write("helper.py", "SIGN = 1")
    said = subprocess.check_output([sys.executable, write("script.py", SCRIPT)], text=True).split()
    assert said == ["once", rows("out")[1]["best_fitness"]]
    assert float(said[1]) < 0


def test_a_run_needs_no_folder_and_no_figures():
    run = train(seed=0, generations=3, save=False)
    assert (run.run_dir, [*Path().iterdir()]) == (None, [])
    assert evaluate(run.champion, pipes=1000).mean_score == run.unseen_score
    assert train(seed=0, generations=3, figures=False, out="run").history == run.history
    assert not [*Path("run").glob("*.png")]


def test_every_option_of_a_command_is_a_keyword_of_its_call():
    for name, command in typer.main.get_command(app).commands.items():
        options = {each.name for each in command.params} - {"as_json", "assignments"}
        parameters = inspect.signature(getattr(harness, name.replace("list", "shipped"))).parameters
        of_the_game = (
            {"course", "level", "gaps", "pipes", "tops"} if "options" in parameters else set()
        )
        assert options <= {*parameters, *of_the_game}
    assert prove(reference("printed"), heat_map="map.png").heat_map_file.exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda: train(3),
        lambda: train(seed="1"),
        lambda: train(generations=True),
        lambda: train(settings=["elitism=2"]),
        lambda: train(settings={3: 2}),
        lambda: train(fitness=3),
        lambda: train(generatons=3),
        lambda: train(reporters=[print]),
        lambda: train(save=False, out="run"),
        lambda: evaluate(object()),
        lambda: evaluate(reference("printed"), episodes=2.5),
        lambda: ablate(["paper.ini"]),
        lambda: ablate(seeds=[1.5]),
        lambda: harness.report(None),
        lambda: Task(settings={"elitism": 2}),
        lambda: Task().play("flap"),
        lambda: Task().fitness(lambda values: None),
        lambda: Task().eval_genomes({1: None}, None),
        lambda: Task().champion(None, None),
        lambda: Task("endless").eval_genomes(
            neat.Population(c := neat_config()).population.items(), c
        ),
    ],
)
def test_a_wrong_argument_is_an_input_error(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize("name", ["harness.tests", "harness.harness"])
def test_the_checkout_is_not_part_of_the_package(name):
    with pytest.raises(ImportError):
        importlib.import_module(name)


def test_a_run_gives_back_the_callers_garbage_collection():
    def fails(outcome):
        raise ValueError

    before = gc.get_threshold()
    try:
        gc.set_threshold(123, 4, 5)
        harness.train(generations=1, save=False)
        with pytest.raises(harness.InputError):
            harness.train(fitness=fails, save=False)
        assert gc.get_threshold() == (123, 4, 5)
    finally:
        gc.set_threshold(*before)


class Meddler(neat.reporting.BaseReporter):
    def __init__(self):
        self.draws = []

    def start_generation(self, generation):
        self.draws.append(random.random() + np.random.rand())

    def post_evaluate(self, config, population, species, best):
        pickle.dumps([config, species])

    def info(self, message):
        random.random()


def test_reporters_that_draw_or_pickle_leave_the_run_alone():
    settings = {"compatibility_threshold": 1.5, "elitism": 1}
    options = {"settings": settings, "seed": 1, "generations": 8, "save": False}
    options["fitness"] = lambda outcome: outcome.frames + np.random.rand()
    plain = train(**options).history
    meddler = Meddler()
    for reporter in (meddler, neat.Checkpointer(1)):
        assert train(reporters=[reporter], **options).history == plain
    assert len(set(meddler.draws)) == 8
    assert len(neat.Checkpointer.restore_checkpoint("neat-checkpoint-8").population) >= 30


def test_a_generation_that_is_kept_has_the_history_up_to_itself():
    kept = []
    run = train(generations=3, save=False, on_generation=lambda each, _: kept.append(each))
    assert [each.history for each in kept] == [run.history[:1], run.history[:2], run.history]
