"""The documented Python calls, with objects."""

import gc
import pickle
import random
import subprocess
import sys
from pathlib import Path

import neat
import numpy as np
import pytest

import harness
from harness import InputError, evaluate, train
from harness.config.shipped import NEAT_CONFIGS
from tests.support import results_of, rows, run_page, write


def test_the_python_page_runs_as_written():
    write("my.ini", (NEAT_CONFIGS / "low-elitism.ini").read_text())
    run_page("guide/python.md")
    assert evaluate("winner.json").mean_score > 1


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
    run = train(
        generations=3, save=False, on_generation=lambda generation, _: kept.append(generation)
    )
    assert [generation.history for generation in kept] == [
        run.history[:1],
        run.history[:2],
        run.history,
    ]
