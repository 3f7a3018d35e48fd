import json
import re
from pathlib import Path

import neat
import pytest

from harness import InputError, ablate, train
from harness.config.ini import load_ini
from harness.config.ini_schema import SECTION_OF
from harness.config.shipped import NEAT_CONFIGS
from tests.support import (
    DATA,
    PAPER_INI,
    cli_json,
    command,
    experiment,
    neat_config,
    quick_run,
    results_of,
    rows,
    write,
)

KINDS = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)


def with_value(key, value):
    text, found = re.subn(rf"(?m)^{key} *=.*$", f"{key} = {value}", PAPER_INI)
    assert found
    return text


def without(*keys):
    return re.sub(rf"(?m)^({'|'.join(keys)}) *=.*$", "", PAPER_INI)


def load(text, **settings):
    return experiment(neat_config=str(write("mine.ini", text)), **settings)


@pytest.mark.parametrize("path", sorted(NEAT_CONFIGS.glob("*.ini")), ids=lambda path: path.name)
def test_stock_neat_python_loads_every_shipped_file(path):
    config = neat.Config(neat.DefaultGenome, *KINDS, str(path))
    assert config.genome_config.single_structural_mutation is False


def test_we_know_exactly_the_keys_that_the_library_reads():
    config = neat_config()
    parts = ("genome_config", "species_set_config", "stagnation_config", "reproduction_config")
    theirs = [parameter for part in parts for parameter in getattr(config, part)._params]
    assert {parameter.name for parameter in theirs + config._Config__params} == set(SECTION_OF)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PAPER_INI,
        PAPER_INI.replace("\n", "\r\n"),
        PAPER_INI.replace("\n", "  # 60% of them\n"),
        PAPER_INI.replace("\n", ";note\n"),
        PAPER_INI.upper(),
        PAPER_INI.replace("\nelitism", "\n    elitism"),
        PAPER_INI.replace(" = ", ": "),
        without("activation_options", "aggregation_options"),
        PAPER_INI.replace("weight_init_mean", "weight_init_type = gauss\nweight_init_mean"),
        PAPER_INI + "\n[Game]\nfps = 60\n",
        ("# caf\xe9\n" + PAPER_INI).encode("cp1252"),
    ],
    ids=range(11),
)
def test_files_as_people_save_them_give_the_same_run(text):
    quick_run("clean", generations=3)
    quick_run("typed", generations=3, neat_config=str(write("mine.ini", text)))
    assert results_of("typed") == results_of("clean")


def test_keys_that_old_files_lack_take_the_old_defaults():
    text = without("no_fitness_termination", "single_structural_mutation", "min_species_size")
    run = quick_run("run", neat_config=str(write("old.ini", text)))
    config = neat.Config(neat.DefaultGenome, *KINDS, str(run.run_dir / "neat.ini"))
    assert config.no_fitness_termination is False
    assert config.genome_config.single_structural_mutation is False
    assert config.reproduction_config.min_species_size == 2


def test_the_files_seed_is_used_unless_one_is_given():
    text = PAPER_INI.replace("[NEAT]", "[NEAT]\nseed = 42 # note")
    assert (load(text).plan.seed, load(text, seed=7).plan.seed) == (42, 7)
    assert load(text.replace("42", "None")).plan.seed is None


def test_a_file_in_the_usual_tutorial_style_trains_without_warnings(capfd):
    changes = {"num_hidden": 2, "initial_connection": "full", "reset_on_extinction": 0}
    changes |= {"activation_default": "tanh", "activation_options": "tanh  relu"}
    assert quick_run("run", **changes).generations == 8
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAPER_INI.replace("initial_connection", "inital_connection"), "mean 'initial_connection'"),
        (with_value("activation_default", "sigmod"), "activation_default.*mean 'sigmoid'"),
        (with_value("activation_options", "sigmoid tanj"), "activation_options.*mean 'tanh'"),
        (with_value("activation_default", "tanh, relu"), "takes one name"),
        (
            with_value("activation_options", "['tanh', 'relu']"),
            "without brackets, quotes or commas",
        ),
        ("[phenotype]\ninput_nodes = 4\n[genetic]\npop_size = 9", "older than 0.92"),
        (with_value("conn_add_prob", 7), "conn_add_prob.*less than or equal to 1"),
        (with_value("weight_init_stdev", "1,3"), "weight_init_stdev.*number"),
        (with_value("weight_mutate_power", "nan"), "weight_mutate_power"),
        (with_value("weight_min_value", 200), "weight_min_value is above"),
        (with_value("initial_connection", "partial"), "give a fraction"),
        (with_value("fitness_criterion", "min"), "would not minimise"),
        (with_value("pop_size", 10**9), "pop_size.*100000"),
        (with_value("pop_size", 10), "elitism .18. is above pop_size"),
        (with_value("num_outputs", 2), "--set num_outputs=1"),
        (without("pop_size"), "pop_size: is missing"),
        (PAPER_INI + "elitism = 2\n", "'elitism'.*already exists"),
        (PAPER_INI + "pop_size = 2\n", r"belongs in \[NEAT\]"),
        (PAPER_INI.replace("[DefaultStagnation]", "[DefaultStagnaton]"), "DefaultStagnation"),
        (PAPER_INI.encode("utf-16"), "save it as UTF-8"),
        (PAPER_INI + "#" * 300_000, "larger than the limit"),
        ("", r"\[NEAT\] is missing"),
        ("hello", "not a valid INI"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_a_fault_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(text)
    assert "mine.ini" in str(refusal.value)


def test_an_ini_gets_as_many_sensors_as_it_has_inputs_and_is_told_which():
    five = ["offset", "speed", "distance", "thrusting", "height"]
    said = command(
        "train", "--neat-config", "endless.ini", "--generations", 1, "--out", "run"
    ).stdout
    assert f"endless.ini has 5 inputs, so they are: {', '.join(five)}." in said
    assert json.loads(Path("run/run.json").read_text())["settings"]["sensors"] == five
    ablate("paper.ini", "endless.ini", grid={"generations": 1}, seeds=1, proofs=0, out="out")
    assert "thrusting, height" in Path("out/summary.md").read_text()


def test_the_inputs_follow_named_sensors_unless_the_ini_is_named_too():
    run = cli_json("train", "--set", "sensors=[offset,thrusting]", "--generations", 1)
    assert "num_inputs = 2" in Path(run["run_dir"], "neat.ini").read_text()
    with pytest.raises(InputError, match=r"num_inputs is 3.*--set num_inputs=2"):
        load(PAPER_INI, sensors=["offset", "thrusting"])
    assert load(PAPER_INI, sensors=["offset", "thrusting"], num_inputs=2).ini["num_inputs"] == 2


def test_a_default_outside_the_options_starts_nodes_and_is_never_mutated_to():
    def activations(rate):
        settings = {"activation_default": "tanh", "activation_mutate_rate": rate, "elitism": 0}
        seen = []
        train(settings=settings, seed=0, generations=2, on_generation=lambda g, _: seen.append(g))
        return {node[3] for network in seen[-1].ranked for node in network.policy.nodes}

    assert (activations(0), activations(1)) == ({"tanh"}, {"sigmoid"})


def test_a_population_that_outgrows_its_size_is_reported():
    options = ["--set", "compatibility_threshold=0.3", "--set", "generations=3"]
    said = command(
        "train", "--neat-config", "low-elitism.ini", *options, "--seed", 0, "--out", "run"
    )
    peak = max(int(row["population"]) for row in rows("run/history.csv"))
    assert f"grew to {peak}, past its pop_size of 30" in said.stdout
    command("ablate", "low-elitism.ini", *options, "--seeds", 1, "--proofs", 0, "--full")
    [summary] = Path("runs").glob("*/summary.md")
    assert f"one grew from 30 to {peak} genomes" in summary.read_text()


def test_a_ctrnns_file_is_refused_by_name():
    with pytest.raises(InputError, match=r"CTRNN.*harness\.Task"):
        train("tutorial", neat_config=DATA / "faults" / "ctrnn.ini", generations=1)
    with pytest.raises(InputError, match="CTRNN"):
        ablate(grid={"time_constant_mutate_rate": [0, 0.5], "generations": 1}, seeds=1)


@pytest.mark.parametrize(
    ("section", "line", "message"),
    [
        ("[NEAT]", "generations = 50", "use --set generations=N"),
        ("[DefaultReproduction]", "spawn_method = smoothed", "a key of neat-python 2.1"),
        ("[DefaultSpeciesSet]", "target_num_species = 5", "a key of neat-python 2.1"),
    ],
)
def test_a_key_from_elsewhere_is_named_for_what_it_is(section, line, message):
    write("my.ini", PAPER_INI.replace(section, f"{section}\n{line}"))
    with pytest.raises(InputError, match=message):
        train(neat_config="my.ini")


def test_the_limit_on_genes_counts_the_outputs():
    wide = {"num_inputs": 1000, "num_outputs": 1000, "pop_size": 100}
    with pytest.raises(InputError, match="more than 10,000,000 genes"):
        load_ini(NEAT_CONFIGS / "gymnasium.ini", wide)
    sparse = wide | {"initial_connection": "partial_direct 0.01"}
    assert load_ini(NEAT_CONFIGS / "gymnasium.ini", sparse)["num_outputs"] == 1000
