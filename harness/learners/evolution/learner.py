"""One generation of NEAT: play, score, breed."""

from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any

from harness.champion import Champion
from harness.experiments.experiment import Experiment
from harness.learners.base import Generation, Performance, Record
from harness.learners.evolution.counterexamples import CounterexampleCurriculum
from harness.learners.evolution.curriculum import Curriculum
from harness.learners.evolution.population import Population, load_config, network_of
from harness.networks.network import Network


class Evolution:
    def __init__(self, experiment: Experiment) -> None:
        assert experiment.fitness
        kind = CounterexampleCurriculum if experiment.plan.counterexamples else Curriculum
        self.curriculum = kind(experiment, experiment.fitness.load())
        self.population = Population(load_config(experiment.neat), experiment.plan.seed or 0)
        self.networks: dict[int, Network] = {}
        self.generation = self.evaluations = self.frames = 0
        self.played: int | None = 0
        self.known: set[int] = set()  # the genomes that have played the coming scenarios

    @property
    def champion(self) -> Champion | None:
        return self.curriculum.champion

    @property
    def ended(self) -> str | None:
        return self.curriculum.ended

    def advance(self) -> Generation:
        self.generation += 1
        judge = self.curriculum.judge(self.generation)
        sizes = {key: len(each.members) for key, each in self.population.species.species.items()}
        ranked: list[Performance] = []

        def evaluate(genomes: list[tuple[int, Any]], config: Any) -> None:
            self.networks = {
                key: self.networks.get(key) or network_of(genome, config) for key, genome in genomes
            }
            ranked.extend(judge.assess(self.networks))
            for (_, genome), performance in zip(genomes, ranked, strict=True):
                genome.fitness = performance.fitness

        ended = self.population.advance(evaluate)
        ranked.sort(key=attrgetter("fitness"), reverse=True)
        solvers = self.curriculum.review(self.generation, ranked)
        self.curriculum.ended = self.curriculum.ended or ended
        if self.curriculum.wants_restart:
            self.population.restart()
        if self.played is not None:
            self.played += len(self.networks.keys() - self.known)
        self.known = (
            set(self.networks) if self.curriculum.judge(self.generation + 1) is judge else set()
        )
        return Generation(self._record(ranked, sizes, solvers), judge.game, judge.scenarios, ranked)

    def _record(self, ranked: Sequence[Performance], sizes: dict[int, int], solvers: int) -> Record:
        self.evaluations += len(ranked)
        self.frames += sum([outcome.frames for each in ranked for outcome in each.outcomes])
        scores = [each.score for each in ranked]
        return Record(
            generation=self.generation,
            best_fitness=ranked[0].fitness,
            mean_fitness=fmean([each.fitness for each in ranked]),
            best_score=max(scores),
            mean_score=fmean(scores),
            solvers=solvers,
            population=len(ranked),
            species=len(sizes),
            evaluations=self.evaluations,
            frames=self.frames,
            species_sizes=" ".join(f"{key}:{size}" for key, size in sorted(sizes.items())),
            played=self.played,
        )

    def state(self) -> dict[str, Any]:
        return {
            "totals": [self.generation, self.evaluations, self.frames],
            "played": [self.played, sorted(self.known)],
            "population": self.population.state(),
            "curriculum": self.curriculum.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.generation, self.evaluations, self.frames = state["totals"]
        self.played, known = state.get("played", (None, ()))
        self.known = set(known)
        self.population.restore(state["population"])
        self.curriculum.restore(state["curriculum"])
