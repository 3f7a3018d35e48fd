import numpy as np
import pytest

from harness import InputError, Task, train
from tests.support import become_someone_else, results_of, run_page


@pytest.mark.parametrize(("combine", "expected"), [("mean", (3 * 1 + 5) / 4), ("min", 1)])
def test_the_shipped_ways_to_combine(combine, expected):
    scenarios = [{"gaps": [25], "weight": 3}, {"gaps": [25] * 5}]
    task = Task(fitness=lambda o: o.pipes, settings={"scenarios": scenarios, "combine": combine})
    assert task.fitness(lambda _: 0) == expected


@pytest.mark.parametrize("name", ["small.py", "novelty.py"])
def test_the_documented_functions_resume_exactly_from_their_checkpoint(name):
    run_page("guide/fitness.md")
    options, seen = {"settings": {"combine": name}, "seed": 0}, []
    whole = train(generations=6, out="whole", **options)
    for generations in (2, 3, 6):
        train(
            generations=generations,
            out="steps",
            resume=True,
            on_generation=lambda *_: seen.append(1),
            **options,
        )
    assert (results_of("steps"), len(seen)) == (results_of("whole"), 6)
    assert whole.history != train(seed=0, generations=6, save=False).history
    become_someone_else()
    with pytest.raises(InputError, match=r"not named.*--set combine="):
        train(out="steps", resume=True)


def test_a_memory_that_is_no_literal_also_resumes_exactly():
    def combine(generation, memory, step=1):
        memory["sum"] = memory.get("sum", np.zeros(1)) + step
        return np.array([member.mean for member in generation]) + memory["sum"]

    options = {"settings": {"combine": combine, "combine.step": 10}, "seed": 0, "out": "run"}
    train(generations=2, **options)
    assert train(generations=4, resume=True, **options).best_fitness // 10 == 4


@pytest.mark.parametrize(
    ("combine", "message"),
    [
        ("max", "mean or min"),
        (lambda generation, memory: 1, "list of 30 numbers"),
        (lambda generation, memory: [float("nan")] * 30, "finite number"),
        (lambda generation: [], "a generation and a memory"),
    ],
)
def test_a_bad_way_to_combine_is_refused(combine, message):
    with pytest.raises(InputError, match=message):
        train(settings={"combine": combine})
