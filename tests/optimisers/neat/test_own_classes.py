import re
import shlex
from pathlib import Path

import neat
import pytest

from harness import Champion, InputError, ablate, evaluate, train
from harness.runs.formats import read_checkpoint
from harness.studies.ablation import design_ablation
from tests.support import (
    DOCS,
    PAPER_INI,
    become_someone_else,
    command,
    experiment,
    results_of,
    rows,
    run_page,
    write,
)

MINE = """
import random
import neat, numpy
from neat.activations import ActivationFunctionSet

class Genome(neat.DefaultGenome): pass
class Reproduction(neat.DefaultReproduction): pass
class SpeciesSet(neat.DefaultSpeciesSet): pass
class Stagnation(neat.DefaultStagnation): pass

class Cooling(neat.DefaultReproduction):
    "Its state is in its instance, and changes nothing until the fourth generation."
    @classmethod
    def parse_config(cls, keys):
        rate = float(keys.pop("cooling", 1))
        config = super().parse_config(keys)
        config.cooling = rate
        return config

    def reproduce(self, config, *others):
        self.calls = getattr(self, "calls", 0) + 1
        if self.calls > 3:
            config.genome_config.weight_mutate_power *= self.reproduction_config.cooling
        return super().reproduce(config, *others)

class SelfAdapting(neat.DefaultGenome):
    "Its state is in its genomes, and it draws from NumPy."
    def configure_new(self, config):
        super().configure_new(config)
        self.step = numpy.random.random()

    def configure_crossover(self, first, second, config):
        super().configure_crossover(first, second, config)
        self.step = first.step * numpy.random.lognormal()
        self.nodes[0].bias += self.step

class Wrecker(neat.DefaultReproduction):
    "Changes its elites too, which keep their keys."
    def reproduce(self, *arguments):
        population = super().reproduce(*arguments)
        for genome in population.values():
            genome.connections.clear()
        return population

class Forgetful(neat.DefaultStagnation):
    @classmethod
    def parse_config(cls, keys):
        keys.get("patience")
        return super().parse_config(keys)

class NewActivation(neat.DefaultGenome):
    @classmethod
    def parse_config(cls, keys):
        config = super().parse_config(keys)
        config.add_activation("sigmoid", lambda z: z)
        return config

class Renaming(neat.DefaultGenome):
    def mutate(self, config):
        self.nodes[0].activation = "mine"

class Looping(neat.DefaultGenome):
    def mutate(self, config):
        self.add_connection(config, 0, 0, 1.0, True)

class FromScratch(neat.DefaultStagnation):
    @classmethod
    def parse_config(cls, keys):
        wanted = [neat.config.ConfigParameter("patience", int)]
        return neat.config.DefaultClassConfig(keys, wanted)

    def __init__(self, config, reporters):
        assert config.patience == 4

    def update(self, species_set, generation):
        return [(key, species, False) for key, species in species_set.species.items()]

class Silent(neat.DefaultReproduction):
    def reproduce(self, *arguments):
        super().reproduce(*arguments)

class Raising(neat.DefaultSpeciesSet):
    def speciate(self, *arguments):
        raise KeyError("oops")
"""
EMPTY = {
    "genome": "mine.py:Genome",
    "reproduction": "mine.py:Reproduction",
    "species_set": "mine.py:SpeciesSet",
    "stagnation": "mine.py:Stagnation",
}
COOLING = {"reproduction": "mine.py:Cooling"}


@pytest.fixture(autouse=True)
def _the_classes():
    write("mine.py", MINE)


def run(out, settings, name="paper", **options):
    options = {"seed": 3, "generations": 7, "figures": False, **options}
    return train(name, settings=settings, out=out, **options)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("paper", {"compatibility_threshold": 1.5}), ("immortal", {"networks": 150})],
)
def test_empty_subclasses_give_exactly_the_defaults_run(name, settings):
    usual = run("usual", settings, name)
    run("empty", settings | EMPTY, name)
    assert results_of("empty") == results_of("usual")
    ours, theirs = (read_checkpoint(Path(out)).trainer["optimiser"] for out in ("empty", "usual"))
    assert ours["genomes"] == theirs["genomes"]  # down to the ids of nodes that have no effect yet
    assert name == "immortal" or usual.peak_population > 30  # where the library alone would raise


@pytest.mark.parametrize(
    "settings",
    [COOLING | {"reproduction.cooling": 0.1}, {"genome": "mine.py:SelfAdapting"}],
)
def test_a_class_with_state_resumes_exactly_and_its_champion_needs_no_code(settings):
    run("whole", settings)
    run("usual", {})
    run("steps", settings, generations=3)
    for _ in range(2):  # the second has nothing left to do
        train(out="steps", resume=True, generations=7)
    assert results_of("steps") == results_of("whole") != results_of("usual")
    assert len(run("on", {}, from_="steps", generations=1).experiment.start.networks) > 1

    Path("mine.py").unlink()
    become_someone_else()
    assert evaluate("whole", pipes=1).episodes
    with pytest.raises(InputError, match="code that you have not named"):
        train(out="whole", resume=True, generations=8)


def test_a_class_may_parse_its_section_from_scratch_and_a_slip_in_its_name_is_refused():
    write("own.ini", PAPER_INI + "\n[FromScratch]\npatience = 4")
    write("slip.ini", PAPER_INI + "\n[FromScrach]\npatience = 4")
    settings = {"stagnation": "mine.py:FromScratch"}
    assert run("own", settings, "own.ini", generations=2).generations == 2
    with pytest.raises(InputError, match=r"is \[fromscrach\] meant to be \[FromScratch\]"):
        run("slip", settings, "slip.ini")


def test_a_failed_check_in_the_library_says_what_it_wanted():
    with pytest.raises(InputError, match=r"isinstance\(population, dict\)"):
        run("run", {"reproduction": "mine.py:Silent"})


def test_a_class_that_is_defined_again_is_the_one_that_is_listed():
    class Mine(neat.DefaultGenome):
        def mutate(self, config):
            "first"

    class Mine(neat.DefaultGenome):  # noqa: F811
        def mutate(self, config):
            "second"

    run("run", {"genome": Mine}, generations=1)
    assert '"second"' in Path("run/genome.txt").read_text()


def test_an_edit_to_a_class_stops_its_run():
    run("run", COOLING, generations=2)
    write("mine.py", MINE + "# edited")
    with pytest.raises(InputError, match=r"the code in mine\.py has changed"):
        train(out="run", resume=True, generations=3)


def test_a_genome_that_is_changed_in_place_plays_again():
    first, second = run("run", {"reproduction": "mine.py:Wrecker"}, generations=2).history
    assert (second.played, second.best_score) == (first.played + second.population, 0)
    assert first.best_score > 0


@pytest.mark.parametrize(
    ("ini", "settings"),
    [
        (PAPER_INI + "cooling = 0.5", {}),
        (PAPER_INI.replace("[DefaultReproduction]", "[Cooling]\nCooling = 0.5"), {}),
        (PAPER_INI.replace("= 18", "= 3") + "[Cooling]\nelitism = 18\ncooling = 0.5", {}),
        (PAPER_INI + "cooling = 0.9", {"cooling": 0.5}),
        (PAPER_INI, {"reproduction.cooling": 0.5}),
        (PAPER_INI, {"DefaultReproduction.cooling": 0.5}),
        (PAPER_INI.replace("= 18", "= 3"), {"Cooling.cooling": 0.5, "Cooling.elitism": 18}),
    ],
    ids=range(7),
)
def test_a_classs_keys_come_from_either_section_or_from_set(ini, settings):
    chosen = experiment(neat_config=write("my.ini", ini), **COOLING, **settings)
    [own] = chosen.classes
    assert (own.parameters, chosen.ini) == ({"cooling": "0.5"}, experiment().ini)


@pytest.mark.parametrize("key", ["cooling", "reproduction.cooling", "Cooling.cooling"])
def test_a_classs_key_applies_to_the_arms_that_have_the_class(key):
    write("my.ini", PAPER_INI + "[Cooling]\ncooling = 1")
    grid = {"neat_config": "my.ini", "reproduction": [None, "mine.py:Cooling"], key: [0.5, 0.9]}
    arms = design_ablation(grid=grid).arms
    found = [[own.parameters for own in arm.experiment.classes] for arm in arms]
    assert found == [[], [{"cooling": "0.5"}], [{"cooling": "0.9"}]]


def test_a_class_given_from_python_is_ablated_in_workers(workers):
    class Still(neat.DefaultGenome):
        def mutate(self, config):
            pass

    grid = {"genome": [None, Still], "optimiser": ["neat", "random"], "generations": 2}
    study = ablate(grid=grid, seeds=1, full=True, jobs=1, out="out")
    assert [arm.name for arm in study.arms] == [
        "genome=None, optimiser=neat",
        "optimiser=random",
        "genome=Still, optimiser=neat",
    ]
    run("alone", {"genome": Still}, seed=0, generations=2)
    assert results_of("alone") == results_of(Path("out", rows("out")[2]["folder"]))
    assert Champion.load("alone").is_network


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"genome": "mine.py:NewActivation"}, r"adds an activation.*harness\.Task"),
        ({"genome": "mine.py:Cooling"}, r"must be a subclass of neat\.DefaultGenome"),
        ({"genome": "mine.py:Genom"}, "unknown class 'Genom'.*'Genome'"),
        ({"genome": "mine.py:Genome", "breeding": 0.92}, r"--set breeding=2\.0"),
        (
            {"genome": "mine.py:Genome", "optimiser": "cma"},
            "genome has no effect, as cma does not use it",
        ),
        ({"genome": "mine.py:Genome", "genome.rate": 1}, "unknown key 'rate'"),
        (COOLING | {"reproduction.colling": 1}, "did you mean 'cooling'"),
        (COOLING | {"reproduction.cooling": "fast"}, r"cannot parse .*ValueError.*mine\.py, line"),
        (COOLING | {"cooling": 1}, r"reproduction\.cooling"),
        ({"stagnation": "mine.py:Forgetful", "stagnation.patience": 1}, "with pop"),
        ({"reproduction.cooling": 1}, "no class here takes it"),
        ({"neat_config": "named.ini"}, r"--set reproduction=FILE\.py:CLASS"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_runs(settings, message):
    write("named.ini", PAPER_INI.replace("[DefaultReproduction]", "[Cooling]"))
    with pytest.raises(InputError, match=message):
        train(settings=settings)
    with pytest.raises(InputError, match=message):
        ablate(grid=settings)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"genome": "mine.py:Renaming"}, r"a node has mine and sum.*harness\.Task"),
        ({"genome": "mine.py:Looping"}, "form a cycle.*feed_forward = False"),
        ({"species_set": "mine.py:Raising"}, r"Raising raised KeyError.*mine\.py, line"),
    ],
)
def test_a_fault_in_breeding_names_the_class(settings, message):
    with pytest.raises(InputError, match=message):
        run("run", settings)


def test_the_docs_go_from_a_subclass_to_an_answer():
    run_page("guide/your-own-neat.md")
    training, study = re.findall(
        r"```sh\nflappy-neat (.*)\n", (DOCS / "guide/your-own-neat.md").read_text()
    )
    assert command(*shlex.split(training), "--generations", 2).returncode == 0
    said = command(*shlex.split(study), "--seeds", 2, "--set", "generations=5").stdout
    assert "half the time and never are not established to differ from always mates" in said
