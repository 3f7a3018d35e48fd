"""Runs the real neat-python 0.92 on the paper's task, beside `breeding: 0.92`.

pip install --no-deps --target neat-0.92 neat-python==0.92
python docs/scripts/neat_092.py neat-0.92 200
"""

import importlib
import math
import random
import sys
from pathlib import Path
from statistics import fmean, median
from types import ModuleType
from typing import Any, NamedTuple

from scipy.stats import binomtest

import harness

INI = Path(__file__).parents[2] / "neat_configs" / "paper.ini"
GENERATIONS = 100
PERFECT = 1 + 167 / 195


class Generation(NamedTuple):
    best_fitness: float
    mean_fitness: float
    population: int
    species: int


class Run(NamedTuple):
    history: list[Generation]
    hidden_nodes: int  # of the first genome that reached the best fitness

    @property
    def solved_in(self) -> float:
        perfect = [math.isclose(row.best_fitness, PERFECT) for row in self.history]
        return perfect.index(True) + 1 if any(perfect) else math.inf

    def claims(self) -> dict[str, bool]:
        """As in `reproduce`, a claim holds only in a run that solved."""
        last = self.history[-20:]
        ratio = fmean(row.mean_fitness for row in last) / fmean(row.best_fitness for row in last)
        holds = {
            "By generation 25": self.solved_in <= 25,
            "Mean about 2/3 of best": abs(ratio - 2 / 3) <= 0.1,
            "One species": all(row.species == 1 for row in self.history),
            "Perceptron": self.hidden_nodes == 0,
        }
        holds = {"Solved": True, **holds, "All four": all(holds.values())}
        return {name: held and self.solved_in < math.inf for name, held in holds.items()}


def old_library(folder: str) -> ModuleType:
    """Imports 0.92, and then leaves the name `neat` free for the version that the harness needs."""
    sys.path.insert(0, folder)
    library = importlib.import_module("neat")
    sys.path.remove(folder)
    if not Path(str(library.__file__)).resolve().is_relative_to(Path(folder).resolve()):
        sys.exit(f"neat-python 0.92 is not in {folder}")
    for name in [name for name in sys.modules if name.partition(".")[0] == "neat"]:
        del sys.modules[name]
    return library


def real_run(neat: Any, seed: int) -> Run:
    """0.92 reads the INI, breeds, and evaluates the networks. Only the game is ours."""
    classes = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    config = neat.Config(neat.DefaultGenome, *classes, str(INI))
    task = harness.Task("paper")
    history = []

    def evaluate(genomes: list[tuple[int, Any]], config: Any) -> None:
        for _, genome in genomes:
            if genome.fitness is None:  # an elite keeps its fitness
                network = neat.nn.FeedForwardNetwork.create(genome, config)
                genome.fitness = task.fitness(network.activate)
        fitness = [genome.fitness for _, genome in genomes]
        species = len(population.species.species)
        history.append(Generation(max(fitness), fmean(fitness), len(fitness), species))

    random.seed(seed)
    population = neat.Population(config)
    winner = population.run(evaluate, GENERATIONS)
    nodes = neat.nn.FeedForwardNetwork.create(winner, config).node_evals
    return Run(history, len(nodes) - 1)


def our_run(seed: int) -> Run:
    run = harness.train("paper", settings={"breeding": "0.92"}, seed=seed, save=False)
    history = [
        Generation(row.best_fitness, row.mean_fitness, row.population, row.species)
        for row in run.history
    ]
    return Run(history, run.best.policy.hidden_nodes)


def share(runs: list[Run], claim: str) -> str:
    count = sum(run.claims()[claim] for run in runs)
    low, high = binomtest(count, len(runs)).proportion_ci()
    return f"{count} of {len(runs)} ({low:.0%} to {high:.0%})"


def compare(folder: str, seeds: int) -> bool:
    neat = old_library(folder)
    real = [real_run(neat, seed) for seed in range(seeds)]
    ours = [our_run(seed) for seed in range(seeds)]
    print("| | The real 0.92 | `breeding: 0.92` |\n| --- | --- | --- |")
    for claim in real[0].claims():
        print(f"| {claim} | {share(real, claim)} | {share(ours, claim)} |")
    medians = [f"{median(run.solved_in for run in runs):g}" for runs in (real, ours)]
    print(f"| Median generation | {' | '.join(medians)} |")
    same = sum(theirs.history == own.history for theirs, own in zip(real, ours, strict=True))
    print(f"\nEvery generation is the same, to the last digit, in {same} of {seeds} seeds.")
    return same == seeds


if __name__ == "__main__":
    sys.exit(0 if compare(sys.argv[1], int(sys.argv[2])) else 1)
