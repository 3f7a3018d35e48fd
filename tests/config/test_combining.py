import numpy as np
import pytest

from harness import InputError, Task, evaluate, train
from harness.games.flappy.flight import Flight
from tests.support import become_someone_else, reference, results_of, run_page


def test_an_outcome_counts_flaps_and_traces_its_frames(engine):
    bird = reference("immortal")
    [outcome] = evaluate(bird, gaps=[25, 185], engine=engine).episodes
    assert "trace" not in vars(outcome)
    episode, heights, flaps = bird.game.start(Flight(gaps=(25, 185), until="behind")), [], 0
    while not episode.over:
        heights.append(episode.sight.y)
        episode.play(flap := bird.policy(episode.readings)[0] >= bird.game.threshold)
        flaps += flap
    assert (outcome.flaps, outcome.trace.bird_y.tolist()) == (flaps, heights)
    assert (set(outcome.trace["gap_top"]), outcome.trace.score[-1]) == ({25, 185}, 2)


def test_pongs_outcomes_have_a_trace():
    run = train(
        "pong-minimal",
        fitness=lambda o: len(o.trace) - o.frames,
        generations=1,
        save=False,
        settings={"pop_size": 3, "scenarios": [{"serve_cap": 1, "boost": 20}]},
    )
    assert run.best_fitness == 0


@pytest.mark.parametrize(("combine", "expected"), [("mean", (3 * 1 + 5) / 4), ("min", 1)])
def test_the_shipped_ways_to_combine(combine, expected):
    scenarios = [{"gaps": [25], "weight": 3}, {"gaps": [25] * 5}]
    task = Task(fitness=lambda o: o.pipes, settings={"scenarios": scenarios, "combine": combine})
    assert task.fitness(lambda _: 0) == expected


@pytest.mark.parametrize("name", ["small.py", "novelty.py"])
def test_the_documented_functions_resume_exactly_from_their_checkpoint(name):
    run_page("fitness.md")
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
        return np.array([each.mean for each in generation]) + memory["sum"]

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


def test_validation_finds_a_better_champion_in_the_same_run_and_resumes():
    usual = train(seed=2, generations=30, save=False)
    options = {"settings": {"champion": "validation", "validation_draws": 3}, "seed": 2}
    chosen = train(generations=30, out="whole", **options)
    for ours, theirs in zip(chosen.history, usual.history, strict=True):
        assert ours._replace(steps=theirs.steps, validation_score=None) == theirs
    assert chosen.champion_generation > usual.champion_generation
    assert chosen.unseen_score > 2 * usual.unseen_score
    for generations in (12, 30):
        train(generations=generations, out="steps", resume=True, **options)
    assert results_of("steps") == results_of("whole")
