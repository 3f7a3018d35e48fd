import math
import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from harness import train
from harness.runs.memory import memory_text, read_memory
from tests.support import DATA, results_of

SHARED = [1]


def random_value(generator, depth, is_key=False):
    plain = [None, True, 0, -0.0, 2**70, generator.random(), math.inf, "", "tuple", "é\n"]
    kind = generator.choice([None, tuple] if is_key else [None, tuple, list, dict])
    if not depth or not kind:
        return generator.choice(plain)
    size = generator.randrange(4)
    items = [random_value(generator, depth - 1, is_key) for _ in range(size)]
    if kind is dict:
        return {random_value(generator, 2, True): item for item in items}
    return kind(items)


def test_plain_data_comes_back_exactly():
    generator = random.Random(0)
    for _ in range(500):
        memory = {"keys": random_value(generator, 4), (1, 2): random_value(generator, 4)}
        assert repr(read_memory(memory_text(memory))) == repr(memory)


@pytest.mark.parametrize(
    "value", [{1}, [(frozenset(),)], [SHARED, (SHARED,)], Counter(), np.float64(1), "\ud800"]
)
def test_what_would_come_back_otherwise_is_not_saved(value):
    assert memory_text({"it": value}) is None


@pytest.mark.parametrize("seed", range(3))
def test_a_set_resumes_into_the_same_history(seed):
    options = {"settings": {"combine": str(DATA / "faults" / "archive.py")}, "seed": seed}
    train(generations=24, out="whole", **options)
    for generations in (8, 24):
        train(generations=generations, out="steps", resume=True, **options)
    assert results_of("steps") == results_of("whole")


def test_saving_takes_little_more_room_than_the_text():
    def combine(generation, memory):
        memory["paths"] = [[index / 7 for index in range(1000)] for _ in range(200)]
        tracemalloc.start()
        return [member.mean for member in generation]

    try:
        run = train(settings={"combine": combine}, generations=1, figures=False)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * (run.run_dir / "checkpoint.json").stat().st_size
