"""A fully resolved experiment: everything that decides a run's result."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import yaml
from pydantic import Field

from harness.experiments.dqn_settings import DqnSettings
from harness.experiments.fitness import Fitness
from harness.experiments.ini import ini_text
from harness.files.reading import Loader
from harness.files.schema import Settings
from harness.games.base import Game, Scenario, Seed

MAX_GENERATIONS = 1_000_000
EXPERIMENT_FILE, INI_FILE = "experiment.yaml", "neat.ini"


class Counterexamples(Settings):
    keep: int = Field(40, ge=1, le=1000)  # the newest so many stay as scenarios
    per_generation: int = Field(3, ge=1, le=1000)
    restart_after: int = Field(60, ge=1)  # generations without progress


class Plan(Settings):
    """The keys of an experiment file that are plain values and belong to no game."""

    engine: str = "fast"
    generations: int = Field(100, ge=1, le=MAX_GENERATIONS)
    seed: Seed | None = None
    stop_when_passing: int | None = Field(None, ge=1)
    validation_draws: int = Field(10, ge=1, le=1000)
    counterexamples: Counterexamples | None = None
    dqn: DqnSettings | None = None  # with it, DQN learns instead of NEAT


@dataclass(frozen=True)
class Experiment:
    name: str
    game: Game
    plan: Plan
    scenarios: Sequence[Scenario]
    goal: Sequence[Scenario]  # what "solved" means, if not the scenarios
    fitness: Fitness | None
    neat: Mapping[str, Any]

    def planned(self, **changes: Any) -> "Experiment":
        return replace(self, plan=self.plan.model_copy(update=changes))

    def as_data(self) -> dict[str, Any]:
        data = {"name": self.name, **self.game.as_data()}
        for key, scenarios in (("scenarios", self.scenarios), ("goal", self.goal)):
            if scenarios:
                data[key] = [each.model_dump(mode="json", exclude_none=True) for each in scenarios]
        if self.fitness:
            data["fitness"] = {"function": str(self.fitness), **self.fitness.parameters}
        if self.neat:
            data["neat_config"] = INI_FILE
        return data | self.plan.model_dump(mode="json", exclude_none=True)

    def files(self) -> dict[str, str | bytes]:
        """Files from which this same experiment loads again, the experiment file last."""
        files: dict[str, str | bytes] = {}
        if self.neat:
            files[INI_FILE] = ini_text(self.neat)
        if self.fitness and self.fitness.source is not None:
            files[self.fitness.module] = self.fitness.source
        text = yaml.dump(self.as_data(), Dumper=_Dumper, sort_keys=False, default_flow_style=None)
        return {**files, EXPERIMENT_FILE: text}

    def identity(self) -> dict[str, Any]:
        """The settings that must not change when a run goes on, under their `--set` names."""
        settings = _flattened({**self.as_data(), **self.neat})
        if self.fitness and self.fitness.source is not None:
            settings["fitness source"] = hashlib.sha256(self.fitness.source).hexdigest()[:12]
        return {key: settings[key] for key in settings if key not in ("name", "generations")}


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    named = [f"{key} was {before.get(key)} and is now {now.get(key)}" for key in changed[:5]]
    return "; ".join(named + [f"and {len(changed) - 5} more"] * (len(changed) > 5))


def _flattened(data: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in data.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = dict(enumerate(value))
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = list(value) if isinstance(value, tuple) else value
    return flat


class _Dumper(yaml.SafeDumper):
    """Quotes text such as `1e3`, which we would read back as a number."""


_Dumper.yaml_implicit_resolvers = Loader.yaml_implicit_resolvers
