"""Functions that are given from Python, and not by name."""

import operator
import subprocess
import sys

import pytest

from harness import InputError, ablate, train
from tests.support import write

CACHED = """
import functools, harness, helper

@functools.cache
def steps(n):
    return 0 if n < 1 else 1 + steps(n - 1)

def fitness(outcome):
    return outcome.frames + steps(outcome.score) + helper.bonus(outcome.score)

study = harness.ablate(grid={"fitness": fitness, "generations": 2}, seeds=1, proofs=0, jobs=1)
print(study.rows[0]["best_fitness"])
print(harness.train(fitness=fitness, seed=0, generations=2, save=False).best_fitness)
"""
HELPER = """
import functools, circle
@functools.lru_cache(8)
def bonus(score):
    return circle.SCALE * score
"""


def test_cached_helpers_and_modules_that_import_each_other_reach_a_worker():
    write("helper.py", HELPER)
    write("circle.py", "import helper\nSCALE = 7")
    said = subprocess.check_output([sys.executable, write("script.py", CACHED)], text=True)
    in_a_study, alone = said.split()
    assert in_a_study == alone


class Singleton:
    def __call__(self, outcome):
        return 0

    def __reduce__(self):
        return "SINGLETON"


SINGLETON = Singleton()


def test_what_no_worker_could_find_is_refused_at_once():
    with pytest.raises(InputError, match="cannot be sent to a worker: SINGLETON"):
        ablate(grid={"fitness": SINGLETON})


def test_a_function_with_no_signature_works():
    options = {"seed": 0, "generations": 2, "save": False}
    expected = train(fitness=lambda outcome: outcome.frames, **options).best_fitness
    frames = operator.attrgetter("frames")
    assert train(fitness=frames, **options).best_fitness == expected
    study = ablate(grid={"fitness": frames, "generations": 2}, seeds=1, proofs=0)
    assert study.rows[0]["best_fitness"] == expected
    with pytest.raises(InputError, match="has no attribute 'frame'"):
        train(fitness=operator.attrgetter("frame"), **options)
