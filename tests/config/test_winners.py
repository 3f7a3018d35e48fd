import gzip
import pickle
import random
import shutil
import textwrap
from pathlib import Path

import neat
import pytest
from neat.export import export_network_json

from harness import Champion, InputError, Task, evaluate, prove, train
from harness.core.tape import AGGREGATIONS
from harness.runs.champion import require_sound_wiring
from tests.support import (
    DATA,
    champion_file,
    cli_json,
    mutated_genomes,
    neat_config,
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
        *arguments, generations=1, on_generation=lambda each, _: seen.append(each), **options
    )
    return run, [each.policy for each in sorted(seen[0].ranked, key=lambda each: each.key)]


def test_an_export_plays_and_is_proved_as_its_equivalent():
    equivalent = EXPORTED.with_name("equivalent-champion.json")
    options = ["--set", f"sensors=[{','.join(SENSORS)}]", "--set", "threshold=0.5"]
    played = cli_json("evaluate", EXPORTED, *options)
    assert played["episodes"] == cli_json("evaluate", equivalent)["episodes"]
    assert played["mean_score"] > 10
    assert prove(EXPORTED, **WIRING).expected_score == prove(equivalent).expected_score


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_exports_and_conversions_give_neat_pythons_outputs(feed_forward, seed):
    config = neat_config(
        feed_forward=feed_forward,
        activation_default="random",
        activation_options="sigmoid tanh relu sin gauss abs clamped hat identity",
        aggregation_default="random",
        aggregation_options=[each for each in AGGREGATIONS if each != "product"],
        conn_delete_prob=0.6,
    )
    kind = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    generator = random.Random(seed)
    for genome in mutated_genomes(config, seed, 20):
        theirs = kind.create(genome, config)
        export_network_json(theirs, "net.json", metadata=WIRING)
        ours = Champion.load("net.json")
        again = [
            ours.policy,
            ours.to_network().activate,
            kind.create(ours.to_genome(config), config).activate,
        ]
        for _ in range(4):
            inputs = [generator.uniform(-2, 2) for _ in range(3)]
            assert [each(inputs) for each in again] == [pytest.approx(theirs.activate(inputs))] * 3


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


@pytest.mark.parametrize(
    ("old", "new", "settings", "message"),
    [
        ('"feedforward"', '"ctrnn"', WIRING, "network_type is 'ctrnn'"),
        ('"custom": false', '"custom": true', WIRING, "custom activation 'tanh'"),
        ('"1.0"', '"2.0"', WIRING, "format_version"),
        ("", "", {}, r"--set sensors=\.\.\. and --set threshold"),
        ("", "", WIRING | {"sensors": SENSORS[:2]}, "inputs number 3.*sensors number 2"),
    ],
)
def test_an_export_that_cannot_play_is_refused_by_name(old, new, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(write("net.json", EXPORTED.read_text().replace(old, new, 1)), settings=settings)


@pytest.mark.parametrize("protocol", [0, 2, 5, "checkpoint"])
def test_a_pickle_is_named_and_never_loaded(protocol):
    genome = neat.DefaultGenome(1)
    content = (
        gzip.compress(pickle.dumps(genome))
        if protocol == "checkpoint"
        else pickle.dumps(genome, protocol)
    )
    with pytest.raises(InputError, match=r"(?s)pickle\. .*export_network_json"):
        evaluate(write("winner", content))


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
    train("authors-code", seed=0, generations=4, on_generation=lambda each, _: seen.append(each))
    train("authors-code", seed=0, generations=3, out="old")
    with pytest.raises(InputError, match="--from old"):
        train(out="old", resume=True, settings={"course": "stock"})
    run, networks = first_generation(from_="old", settings={"course": "stock"})
    assert sorted(map(repr, networks)) == sorted(repr(each.policy) for each in seen[-1].ranked)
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


def test_the_lines_offered_for_a_pickle_export_it():
    config = neat_config()
    write("winner.pkl", pickle.dumps(mutated_genomes(config, 0, 2)[0]))
    with pytest.raises(InputError) as refusal:
        evaluate("winner.pkl")
    exec(
        textwrap.dedent(str(refusal.value).split("\n", 1)[1]),
        {"neat": neat, "pickle": pickle, "config": config},
    )
    assert evaluate("winner.json", **WIRING).episodes[0].frames > 0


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
        on_generation=lambda each, _: networks.extend(one.policy for one in each.ranked),
    )
    assert len(networks) >= 90
    for network in networks:
        require_sound_wiring(network, "a mutant")
    assert evaluate("run", episodes=1).episodes[0].frames > 0


def test_a_smaller_population_starts_with_the_champion_and_keeps_to_its_budget():
    large = train(settings={"pop_size": 90, "elitism": 2}, seed=0, generations=2, out="large")
    first = []
    run = train(
        from_="large",
        settings={"pop_size": 10, "networks": 20},
        on_generation=lambda each, _: first.append([one.policy for one in each.ranked]),
    )
    assert (run.history[0].population, run.history[-1].played <= 20) == (10, True)
    assert large.best.policy in first[0]


def test_a_population_that_had_grown_is_taken_whole_if_the_budget_allows():
    settings = {"compatibility_threshold": 0.3, "elitism": 2}
    train(settings=settings, seed=0, generations=2, out="grown")
    assert train(from_="grown", generations=1).history[0].population > 30
    with pytest.raises(InputError, match=r"networks is below the \d+ that it starts from"):
        train(from_="grown", settings={"networks": 30})


def test_a_genome_that_is_made_before_its_population_shares_no_innovation_number():
    bird = reference("immortal")
    config = neat_config(sensors=list(bird.game.sensors))
    genome = bird.to_genome(config)
    population = neat.Population(config, seed=0)
    population.run(lambda genomes, _: [setattr(each, "fitness", 1) for _, each in genomes], 3)
    ends_of = {}
    for each in (genome, bird.to_genome(config), *population.population.values()):
        for gene in each.connections.values():
            assert ends_of.setdefault(gene.innovation, gene.key) == gene.key
