"""`Task`: our game, scenarios and fitness, for anyone's own loop."""

import multiprocessing
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from harness.commands.checking import checked
from harness.config.experiment import Experiment
from harness.config.functions import Function, LoadedFunctions
from harness.config.layers import options_layer, top_key
from harness.config.loading import load_experiment
from harness.config.shipped import DEFAULT_EXPERIMENT
from harness.config.unused import refusals
from harness.core.game import Outcome, Scenario
from harness.core.policy import Policy, checked_policy
from harness.core.results import Individual
from harness.core.rollouts import outcomes_of
from harness.core.seeds import fresh_seed
from harness.core.trainer import Curriculum
from harness.errors import InputError
from harness.optimisers.genomes import policy_of
from harness.runs.champion import Champion
from harness.training.building import build_scorer

_OWN_KEYS = ("game", "name", "scenarios", "fitness", "combine", "engine", "seed")


class Task:
    """An experiment without its INI file, its budget or its curriculum.

    Args:
        experiment: A shipped name or a YAML file.
        settings: Keys of the game, `scenarios` and `fitness`, as `--set` takes them.
        fitness, engine: As for `train`.
        seed: Chooses the random scenarios of every generation. Without one, `task.seed` is random.

    Raises:
        InputError: An argument is wrong. The methods raise it for a network that does not fit.
    """

    @checked
    def __init__(
        self,
        experiment: str | Path = DEFAULT_EXPERIMENT,
        *,
        settings: Mapping[str, object] | None = None,
        fitness: str | Path | Callable[..., float] | None = None,
        engine: str | None = None,
        seed: int | None = None,
    ) -> None:
        options = options_layer(settings, fitness=fitness, engine=engine, seed=seed)
        loaded = load_experiment(experiment, options, with_ini=False)
        own = {*loaded.game.key_names(), *_OWN_KEYS}
        others = [key for key in options.values if top_key(key) not in own]
        if others:
            raise InputError(
                f"Task: {others[0]} belongs to the training loop, which is yours; remove it"
            )
        problems = refusals([loaded])
        if problems:
            raise InputError(f"Task: {problems[0]}")
        if not loaded.fitness:
            raise InputError(f"Task: {loaded.name} has no fitness function; choose another")
        if loaded.plan.seed is None:
            loaded = loaded.planned(seed=fresh_seed())
        self._start(replace(loaded.with_functions(Function.gathered), goal=()), 0, {})

    def _start(self, experiment: Experiment, generation: int, memory: dict[Any, Any]) -> None:
        self.name = experiment.name
        self.game = experiment.game
        self.seed = experiment.seed
        self.generation = generation
        self._experiment = experiment
        self._functions = LoadedFunctions(experiment.functions, experiment.seed)
        self._scorer = build_scorer(experiment, self._functions)
        self._scorer.memory = memory
        self._curriculum = Curriculum(experiment.scenarios, self.seed)
        self._keys = count()
        self._process = multiprocessing.parent_process()  # tells one process from another

    def __getstate__(self) -> tuple[Experiment, int, dict[Any, Any]]:
        return self._experiment, self.generation, self._scorer.memory

    def __setstate__(self, state: tuple[Experiment, int, dict[Any, Any]]) -> None:
        self._start(*state)

    def next_generation(self) -> None:
        """Draws the random scenarios anew. `eval_genomes` calls it by itself."""
        self.generation += 1
        self._process = multiprocessing.parent_process()

    @checked
    def play(self, policy: Policy) -> Sequence[Outcome]:
        """Each scenario's outcome, for any function from sensor values to outputs."""
        return outcomes_of(
            self.game, self._scenarios(), checked_policy(policy, self.game), self._scorer.engine
        )

    @checked
    def fitness(self, policy: Policy) -> float:
        """The number that training would give it, on the latest generation's scenarios."""
        memory = deepcopy(self._scorer.memory)  # asking must not count as a generation
        try:
            with self._functions.importable():
                [scored] = self._score([checked_policy(policy, self.game)])
        finally:
            self._scorer.memory = memory
        return scored.fitness

    def eval_genomes(self, genomes: Iterable[tuple[int, Any]], config: Any) -> None:
        """Sets each genome's fitness. Give it to neat-python's `Population.run`."""
        try:
            listed = [genome for _, genome in genomes]
        except (TypeError, ValueError):
            raise InputError("eval_genomes takes pairs of a key and a genome") from None
        policies = [self.champion(genome, config).policy for genome in listed]
        self.next_generation()
        with self._functions.running(self.generation + 1):
            for genome, scored in zip(listed, self._score(policies), strict=True):
                genome.fitness = scored.fitness

    def eval_genome(self, genome: Any, config: Any) -> float:
        """One genome's fitness. Give it to neat-python's `ParallelEvaluator`.

        Call `next_generation` before each generation, so that random scenarios change.
        """
        if isinstance(self._experiment.combine, Function):
            raise InputError("a combine function needs the whole generation; use eval_genomes")
        if not self._experiment.is_fixed and not self.generation:
            raise InputError(
                "this task has random scenarios; call task.next_generation() before each "
                "generation, so that they change"
            )
        return self.fitness(self.champion(genome, config).policy)

    def champion(self, genome: Any, config: Any) -> Champion:
        """A copy of a genome's network, for `evaluate`, `prove`, `watch` and `save`."""
        policy = policy_of(genome, config, len(self.game.sensors), len(self.game.output_names))
        return Champion(self.game, policy, {"experiment": self.name})

    def _scenarios(self) -> Sequence[Scenario]:
        if not self._experiment.is_fixed and self._process is not multiprocessing.parent_process():
            raise InputError(
                "this worker has its own copy of the task, whose random scenarios would never "
                "change. Give ParallelEvaluator task.eval_genome, or functools.partial(yours, "
                "task), and call task.next_generation() before each generation"
            )
        return self._curriculum.scenarios(max(1, self.generation))

    def _score(self, policies: Sequence[Policy]) -> list[Individual]:
        # New keys, since the caller may have changed a genome in place.
        return self._scorer.score(
            self._scenarios(), {next(self._keys): policy for policy in policies}
        )
