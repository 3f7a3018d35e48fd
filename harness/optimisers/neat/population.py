"""Runs neat-python's population a generation at a time, and resumes it exactly."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from types import SimpleNamespace
from typing import Any

import neat
from neat.genes import DefaultConnectionGene
from neat.species import Species

from harness.core.network import Network
from harness.core.optimiser import Evaluate, Step
from harness.core.randomness import GLOBAL_STATE, Randomness
from harness.core.results import Ending, Stop
from harness.core.seeds import Stream, derive
from harness.optimisers.genomes import genome_of, network_of
from harness.optimisers.neat.breeding import INSTALLED, Breeding
from harness.optimisers.settings import Setup, threshold_reached

_NODE_VALUES = ("bias", "response", "activation", "aggregation", "time_constant")
_SPECIES_VALUES = ("created", "last_improved", "fitness", "adjusted_fitness", "fitness_history")


class _Reporters(neat.reporting.ReporterSet):  # type: ignore[misc]
    """Hides from reporters that the library's loop is started anew for each generation."""

    def found_solution(self, config: neat.Config, *others: Any) -> None:
        if not config.no_fitness_termination:  # or it would be said after every generation
            super().found_solution(config, *others)

    def __reduce__(self) -> tuple[Any, ...]:
        """neat-python's Checkpointer pickles these with the species, and restores others."""
        return neat.reporting.ReporterSet, ()


class _Bystander:
    """Passes every call on to a reporter, inside a scope that undoes what it does to the run."""

    def __init__(self, reporter: object, scope: Callable[[], Any]) -> None:
        self._reporter = reporter
        self._scope = scope

    def __getattr__(self, name: str) -> Any:
        return self._scope()(getattr(self._reporter, name))


class Population(neat.Population):  # type: ignore[misc]
    """It has a random generator of its own, runs a generation at a time, and saves as JSON."""

    population: dict[int, neat.DefaultGenome]
    generation: int

    def __init__(self, config: neat.Config, seed: int, breeding: Breeding = INSTALLED) -> None:
        self.breeding = breeding
        breeding.configure(config)
        self.random_state = random.Random(seed).getstate()
        with self._own_randomness():
            super().__init__(config)
        self.reporters = _Reporters()
        self.seed = seed
        for part in (self.species, self.reproduction, self.reproduction.stagnation):
            part.reporters = self.reporters

    @cached_property
    def reporters_randomness(self) -> Randomness:
        return Randomness(derive(Stream.USER_CODE, self.seed))

    def add_reporter(self, reporter: object) -> None:
        super().add_reporter(_Bystander(reporter, self._undisturbed))

    @contextmanager
    def _undisturbed(self) -> Iterator[None]:
        """A reporter may draw random numbers, or use up ids by pickling, as Checkpointer does."""
        counters = self._counter_values()
        try:
            with self.reporters_randomness.owned():
                yield
        finally:
            self._set_counters(counters)

    def advance(self, evaluate: Callable[[Any, Any], None]) -> Ending | None:
        """Runs one generation of neat-python's loop, and says why if it must be the last."""
        generation = self.generation
        evaluated = self.population
        self.reproduction.ancestors = {}  # of this generation's children only, or it would grow
        try:
            with self._own_randomness():
                self.run(evaluate, 1)
        except neat.CompleteExtinctionException:
            self.population = evaluated
            return Ending(
                Stop.EXTINCTION,
                "every species stagnated and died out; "
                "species_elitism or reset_on_extinction would prevent that",
            )
        if self.generation == generation:  # the library leaves its loop before it counts
            return threshold_reached(self.config)
        return None

    def restart(self) -> None:
        """Replaces everyone, as neat-python does after an extinction."""
        config = self.config
        self.species.species = {}
        with self._own_randomness():
            self.population = self.reproduction.create_new(
                config.genome_type, config.genome_config, config.pop_size
            )
            self.species.speciate(config, self.population, self.generation)

    def start_from(self, networks: Sequence[Network]) -> None:
        """Replaces everyone by these networks, and fills the room left with mutants of them."""
        config = self.config
        self.species.species = {}
        self.population = {}
        with self._own_randomness():
            for index in range(max(len(networks), config.pop_size)):
                key = next(self.reproduction.genome_indexer)
                self.population[key] = genome_of(networks[index % len(networks)], config, key)
            for genome in [*self.population.values()][len(networks) :]:
                genome.mutate(config.genome_config)
            self.species.speciate(config, self.population, self.generation)

    @contextmanager
    def _own_randomness(self) -> Iterator[None]:
        """neat-python draws on the global generator. Borrowing it keeps us and our caller apart."""
        with GLOBAL_STATE:
            callers = random.getstate()
            random.setstate(self.random_state)
            try:
                yield
                self.random_state = random.getstate()
            finally:
                random.setstate(callers)

    def state(self) -> dict[str, Any]:
        """All that breeding depends on. The library would pickle it, which uses up a node id."""
        return {
            "generation": self.generation,
            "random": self.random_state,
            "counters": self._counter_values(),
            "innovation": self.reproduction.innovation_tracker.global_counter,
            "genomes": [genome_state(genome) for genome in self.population.values()],
            "species": [
                {
                    "key": species.key,
                    "representative": species.representative.key,
                    "members": list(species.members),
                    **{name: getattr(species, name) for name in _SPECIES_VALUES},
                }
                for species in self.species.species.values()
            ],
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Goes on from what `state` returned."""
        version, words, spare_gaussian = state["random"]
        self.random_state = (version, tuple(words), spare_gaussian)
        self.generation = state["generation"]
        self._set_counters(state["counters"])
        self.reproduction.innovation_tracker.global_counter = state["innovation"]
        genomes = [_genome(saved, self.breeding) for saved in state["genomes"]]
        self.population = {genome.key: genome for genome in genomes}
        self.species.species = {}
        self.species.genome_to_species = {}
        for saved in state["species"]:
            species = Species(saved["key"], saved["created"])
            self.species.species[species.key] = species
            vars(species).update({name: saved[name] for name in _SPECIES_VALUES})
            members = {key: self.population[key] for key in saved["members"]}
            species.update(members[saved["representative"]], members)
            self.species.genome_to_species |= dict.fromkeys(members, species.key)

    def _counter_values(self) -> list[int | None]:
        return [_peek(owner, name) for owner, name in self._counters()]

    def _set_counters(self, values: Sequence[int | None]) -> None:
        for (owner, name), value in zip(self._counters(), values, strict=True):
            setattr(owner, name, None if value is None else count(value))

    def _counters(self) -> list[tuple[Any, str]]:
        """Where the library counts out the ids of nodes, species and genomes."""
        return [
            (self.config.genome_config, "node_indexer"),
            (self.species, "indexer"),
            (self.reproduction, "genome_indexer"),
        ]


class Neat:
    """The `Optimiser` that has neat-python breed the networks."""

    def __init__(self, setup: Setup, breeding: Breeding) -> None:
        self.population = Population(setup.config, setup.seed, breeding)
        if setup.start:
            self.population.start_from(setup.start)
        for reporter in setup.reporters:
            self.population.add_reporter(reporter)
        self.network_of = breeding.network_of
        self.networks: dict[int, Network] = {}  # by key, so that an elite is converted only once

    @property
    def upcoming(self) -> Iterable[int]:
        return self.population.population

    def current_networks(self) -> dict[int, Network]:
        """One for each genome, in the population's order."""
        config = self.population.config
        self.networks = {
            key: self.networks.get(key) or self.network_of(genome, config)
            for key, genome in self.population.population.items()
        }
        return self.networks

    def step(self, evaluate: Evaluate) -> Step:
        def eval_genomes(genomes: list[tuple[int, Any]], _: neat.Config) -> None:
            results = evaluate(self.current_networks())
            for (_key, genome), fitness in zip(genomes, results, strict=True):
                genome.fitness = fitness

        species_by_key = self.population.species.species
        sizes = {key: len(species.members) for key, species in species_by_key.items()}
        ending = self.population.advance(eval_genomes)
        recorded = self.population.reproduction.ancestors
        # After an extinction, the library notes its new genomes with no parents.
        parents = {child: pair for child, pair in recorded.items() if pair}
        return Step(species=sizes, ending=ending, parents=parents)

    def restart(self) -> None:
        self.population.restart()

    def state(self) -> dict[str, Any]:
        return self.population.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.population.restore(state)


def _peek(owner: Any, name: str) -> int | None:
    """A counter's next value, without using it up as pickling would."""
    if getattr(owner, name) is None:
        return None
    value: int = next(getattr(owner, name))
    setattr(owner, name, count(value))
    return value


def genome_state(genome: neat.DefaultGenome) -> list[Any]:
    """A genome as JSON data. A user's gene may lack the time constant, which is not played."""
    nodes = [
        [key, *(getattr(gene, name, None) for name in _NODE_VALUES)]
        for key, gene in genome.nodes.items()
    ]
    connections = [
        [*key, gene.innovation, gene.weight, gene.enabled]
        for key, gene in genome.connections.items()
    ]
    return [genome.key, nodes, connections]


def _genome(state: list[Any], breeding: Breeding = INSTALLED) -> neat.DefaultGenome:
    genome_key, nodes, connections = state
    genome = breeding.genome(genome_key)
    for key, *values in nodes:
        genome.nodes[key] = breeding.node_gene(key)
        vars(genome.nodes[key]).update(zip(_NODE_VALUES, values, strict=True))
    for source, target, innovation, weight, enabled in connections:
        gene = DefaultConnectionGene((source, target), innovation)
        gene.weight = weight
        gene.enabled = enabled
        genome.connections[gene.key] = gene
    return genome


def saved_networks(state: Mapping[str, Any], like: Network) -> list[Network]:
    """The population in a checkpoint, whose inputs, outputs and kind are those of `like`."""
    shape = SimpleNamespace(
        num_inputs=like.inputs, num_outputs=like.outputs, feed_forward=not like.recurrent
    )
    return [
        network_of(_genome(saved), SimpleNamespace(genome_config=shape))
        for saved in state["genomes"]
    ]
