import shutil
from pathlib import Path

import pytest

from harness import Champion, InputError, evaluate, train
from tests.support import (
    DATA,
    champion_file,
    reference,
    results_of,
    write,
)

EXPORTED = DATA / "faults" / "own-winner" / "exported.json"
SENSORS = ["bird_y", "abs(bird_y - gap_top)", "abs(bird_y - gap_bottom)"]
WIRING = {"sensors": SENSORS, "threshold": 0.5}


def first_generation(*arguments, **options):
    seen = []
    run = train(
        *arguments,
        generations=1,
        on_generation=lambda generation, _: seen.append(generation),
        **options,
    )
    return run, [
        network.policy for network in sorted(seen[0].ranked, key=lambda network: network.key)
    ]


def test_a_run_starts_from_a_champion_intact_and_repeats_from_its_own_folder():
    source = shutil.copy(champion_file("immortal"), "bird.json")
    run, (first, *mutants) = first_generation(
        from_=source, seed=0, settings={"course": "stock"}, out="run"
    )
    assert first == reference("immortal").policy
    assert (len(mutants), first in mutants) == (29, False)
    assert (run.best.game.threshold, run.best.game.course) == (
        reference("immortal").game.threshold,
        "stock",
    )
    assert run.best.origin["from"] == "bird.json"
    Path(source).unlink()
    train(out="run", resume=True, generations=5)
    train("run/experiment.yaml", out="again")
    assert results_of("again") == results_of("run")


def test_sensors_are_matched_by_name_and_new_ones_start_unconnected():
    bird = reference("immortal")
    sensors = ["height", *reversed(bird.game.sensors)]
    run, (first, *_) = first_generation(
        from_=champion_file("immortal"), settings={"sensors": sensors}
    )
    assert first([99, 0.3, 0.2, 0.1]) == bird.policy([0.1, 0.2, 0.3])
    assert evaluate(Champion(run.best.game, first), pipes=50).mean_score == 50
    with pytest.raises(InputError, match="uses the sensor"):
        train(from_=champion_file("immortal"), settings={"sensors": ["offset"]})
    run, _ = first_generation("immortal", from_=EXPORTED, settings=WIRING)
    assert run.sensors == SENSORS


def test_a_run_starts_from_anothers_last_population_with_its_settings():
    seen = []
    train(
        "authors-code",
        seed=0,
        generations=4,
        on_generation=lambda generation, _: seen.append(generation),
    )
    train("authors-code", seed=0, generations=3, out="old")
    with pytest.raises(InputError, match="--from old"):
        train(out="old", resume=True, settings={"course": "stock"})
    run, networks = first_generation(from_="old", settings={"course": "stock"})
    assert sorted(map(repr, networks)) == sorted(
        repr(network.policy) for network in seen[-1].ranked
    )
    assert run.experiment.fitness.name.endswith(":authors_code")
    assert run.best.game.course == "stock"
    assert first_generation(from_=DATA / "format-1" / "run")[0].history[0].population >= 2


def test_a_run_starts_from_a_champion_object():
    assert first_generation(from_=reference("immortal"))[1][0] == reference("immortal").policy


def test_naming_a_runs_own_function_again_keeps_its_parameters():
    write("f.py", "def fitness(outcome, value=1): return value")
    train(fitness="f.py", settings={"fitness.value": 7}, generations=1, out="run")
    assert train(from_="run", fitness="run/f.py").best_fitness == 7


def test_passing_a_runs_function_again_keeps_its_parameters():
    def constant(outcome, value=1):
        return value

    train(fitness=constant, settings={"fitness.value": 7}, generations=1, out="run")
    assert train("run/experiment.yaml", fitness=constant).best_fitness == 7


def test_a_shipped_sensor_matches_its_formula():
    sensors = ["bird_y", "gap_top+opening", "gap_centre"]
    _, (first, *_) = first_generation(from_=champion_file("printed"), settings={"sensors": sensors})
    assert first == reference("printed").policy


def test_a_smaller_population_starts_with_the_champion_and_keeps_to_its_budget():
    large = train(settings={"pop_size": 90, "elitism": 2}, seed=0, generations=2, out="large")
    first = []
    run = train(
        from_="large",
        settings={"pop_size": 10, "networks": 20},
        on_generation=lambda generation, _: first.append(
            [network.policy for network in generation.ranked]
        ),
    )
    assert (run.history[0].population, run.history[-1].played <= 20) == (10, True)
    assert large.best.policy in first[0]


def test_a_population_that_had_grown_is_taken_whole_if_the_budget_allows():
    settings = {"compatibility_threshold": 0.3, "elitism": 2}
    train(settings=settings, seed=0, generations=2, out="grown")
    assert train(from_="grown", generations=1).history[0].population > 30
    with pytest.raises(InputError, match=r"networks is below the \d+ that it starts from"):
        train(from_="grown", settings={"networks": 30})
