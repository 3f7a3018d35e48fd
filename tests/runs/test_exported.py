import gzip
import pickle
import random
import textwrap

import neat
import pytest
from neat.export import export_network_json

from harness import Champion, InputError, Task, evaluate, prove, train
from harness.core.tape import AGGREGATIONS
from tests.support import (
    DATA,
    cli_json,
    command,
    mutated_genomes,
    neat_config,
    network_from,
    write,
)

EXPORTED = DATA / "faults" / "own-winner" / "exported.json"
SENSORS = ["bird_y", "abs(bird_y - gap_top)", "abs(bird_y - gap_bottom)"]
WIRING = {"sensors": SENSORS, "threshold": 0.5}


@pytest.mark.parametrize("file", ["neat-checkpoint-2", "it's a winner.pkl"])
def test_the_advice_for_a_pickle_or_a_checkpoint_works(file):
    config = neat_config(elitism=0)
    eval_genomes = Task("paper").eval_genomes
    population = neat.Population(config, seed=0)
    population.add_reporter(neat.Checkpointer(1))
    write("it's a winner.pkl", pickle.dumps(population.run(eval_genomes, 2)))
    _, advice = command("evaluate", file).stderr.split("genome:\n")
    names = {"neat": neat, "pickle": pickle, "config": config, "eval_genomes": eval_genomes}
    exec(textwrap.dedent(advice), names)
    assert train("paper", from_="winner.json", generations=1).experiment.start


def test_a_winner_with_other_inputs_is_told_how_to_name_them():
    network = network_from(2, 1, [(0, 0.0, 1.0, "tanh", "sum")], [((-2, 0), 1.0, True)])
    export_network_json(Champion(None, network).to_network(), "winner.json")
    start = ["train", "tutorial", "--from", "winner.json", "--generations", 1]
    refusal = command(*start).stderr
    assert "inputs number 2" in refusal
    assert "--set 'sensors=[...]'" in refusal
    assert "gap_top" in refusal
    assert cli_json(*start, "--set", "sensors=[bird_y, gap_top]")["sensors"] == [
        "bird_y",
        "gap_top",
    ]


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
        aggregation_options=[
            aggregation for aggregation in AGGREGATIONS if aggregation != "product"
        ],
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
            assert [copy(inputs) for copy in again] == [pytest.approx(theirs.activate(inputs))] * 3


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
