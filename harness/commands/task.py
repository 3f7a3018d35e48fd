"""`Task`: our game, scenarios and fitness, for anyone's own loop."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from harness.commands.checking import checked
from harness.config.building import build_task, user_code
from harness.config.champion import Champion
from harness.config.functions import gather
from harness.config.loading import DEFAULT_EXPERIMENT, load_experiment, options_layer
from harness.core.curriculum import Curriculum
from harness.core.game import Outcome, Policy, Scenario, reset
from harness.core.network import Network
from harness.core.results import Individual
from harness.errors import InputError
from harness.optimisers.genomes import policy_of

_OWN_KEYS = ("game", "name", "scenarios", "fitness", "combine", "engine", "seed")


class Task:
    """An experiment without its INI file, its budget or its curriculum.

    Args:
        experiment: A shipped name or a YAML file.
        settings: Keys of the game, `scenarios` and `fitness`, as `--set` takes them.
        fitness, engine: As for `train`.
        seed: Chooses random scenarios, which `eval_genomes` draws anew at each call.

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
        layer = options_layer(settings, fitness=fitness, engine=engine, seed=seed)
        loaded = load_experiment(experiment, layer, ini=False)
        own = {*loaded.game.key_names(), *_OWN_KEYS}
        for key in [key for key in layer[0] if key.split(".")[0] not in own]:
            raise InputError(f"Task: {key} belongs to the training loop, which is yours; remove it")
        if not loaded.fitness:
            raise InputError(f"Task: {loaded.name} has no fitness function; choose another")
        loaded = replace(loaded, code=gather(loaded.functions), goal=())
        self.name, self.game, self.generation = loaded.name, loaded.game, 0
        self._code, self._keys = user_code(loaded), count()
        self._task = build_task(loaded, self._code)
        self._curriculum = Curriculum(loaded.scenarios, loaded.plan.seed or 0)

    @property
    def _scenarios(self) -> Sequence[Scenario]:
        return self._curriculum.scenarios(max(1, self.generation))

    @checked
    def play(self, policy: Policy) -> Sequence[Outcome]:
        """Each scenario's outcome, for any function from sensor values to outputs."""
        return self.game.engine(self._scenarios, self._task.engine)(self._guarded(policy))

    @checked
    def fitness(self, policy: Policy) -> float:
        """The number that training would give it, on the latest generation's scenarios."""
        memory = deepcopy(self._task.memory)  # asking must not count as a generation
        [scored] = self._score([self._guarded(policy)])
        self._task.memory = memory
        return scored.fitness

    def eval_genomes(self, genomes: Iterable[tuple[int, Any]], config: Any) -> None:
        """Sets each genome's fitness. Give it to neat-python's `Population.run`."""
        try:
            listed = [genome for _, genome in genomes]
        except (TypeError, ValueError):
            raise InputError("eval_genomes takes pairs of a key and a genome") from None
        policies = [self.champion(genome, config).policy for genome in listed]
        self.generation += 1
        for genome, scored in zip(listed, self._score(policies), strict=True):
            genome.fitness = scored.fitness

    def champion(self, genome: Any, config: Any) -> Champion:
        """A copy of a genome's network, for `evaluate`, `prove`, `watch` and `save`."""
        policy = policy_of(genome, config, len(self.game.sensors), len(self.game.output_names))
        return Champion(self.game, policy, {"experiment": self.name})

    def _score(self, policies: Sequence[Policy]) -> list[Individual]:
        with self._code.running(self.generation + 1):
            # New keys, since the caller may have changed a genome in place.
            return self._task.score(self._scenarios, {next(self._keys): each for each in policies})

    def _guarded(self, policy: Policy) -> Policy:
        names = self.game.output_names
        shape = len(self.game.sensors), len(names)
        if isinstance(policy, Network) and (policy.inputs, policy.outputs) == shape:
            return policy

        def play(values: Sequence[float]) -> list[float]:
            answer = np.ravel(result := policy(values))
            if len(answer) != len(names) or answer.dtype.kind not in "biuf":
                raise InputError(f"the policy returned {result!r}; give {', '.join(names)}")
            return [*map(float, answer)]

        vars(play)["reset"] = lambda: reset(policy)
        return play
