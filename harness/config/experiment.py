"""A fully resolved experiment: everything that decides a run's result."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, Field

from harness.config.functions import Function
from harness.config.ini import ini_text
from harness.config.start import START_FILE, Start
from harness.core.curriculum import Counterexamples
from harness.core.game import Game, Scenario, Seed
from harness.files.reading import Loader
from harness.optimisers.dqn.settings import DqnSettings
from harness.optimisers.neat import BREEDINGS, DEFAULT_BREEDING
from harness.schema import Settings, one_of
from harness.usercode.code import Gathered
from harness.usercode.modules import source_files

MAX_GENERATIONS = 1_000_000
EXPERIMENT_FILE, INI_FILE = "experiment.yaml", "neat.ini"
CODE = "the code in "


def _version(given: object) -> str:
    """YAML reads a version as a number, and people write 2, 2.0 and 2.0.0 for the same one."""
    return DEFAULT_BREEDING if str(given) in ("2", "2.0.0") else str(given)


Version = Annotated[str, BeforeValidator(_version), one_of("version", BREEDINGS)]


class Plan(Settings):
    """The keys of an experiment file that are plain values and belong to no game."""

    engine: str = "fast"
    generations: int = Field(100, ge=1, le=MAX_GENERATIONS)
    networks: int | None = Field(None, ge=1)  # a budget in networks played
    optimiser: Annotated[str, one_of("optimiser", ("neat", "random", "cma"))] | None = None
    breeding: Version | None = None  # of neat-python
    seed: Seed | None = None
    stop_when_passing: int | None = Field(None, ge=1)
    validation_draws: int = Field(10, ge=1, le=1000)
    champion: Annotated[str, one_of("rule", ("fittest", "validation"))] | None = None
    counterexamples: Counterexamples | None = None
    dqn: DqnSettings | None = None  # with it, DQN learns instead of NEAT

    @property
    def is_neat(self) -> bool:
        return not self.dqn and self.optimiser in (None, "neat")


@dataclass(frozen=True)
class Experiment:
    name: str
    game: Game
    plan: Plan
    scenarios: Sequence[Scenario]
    goal: Sequence[Scenario]  # what "solved" means, if not the scenarios
    fitness: Function | None
    neat: Mapping[str, Any]
    combine: Function | Literal["min"] | None = None  # None is the weighted mean
    start: Start | None = None
    code: Gathered = field(default=Gathered({}, {}), compare=False)  # once `prepared`
    given: Collection[str] = field(default=(), compare=False)  # the keys that the user set
    notes: Sequence[str] = field(default=(), compare=False)  # what loading chose for the user

    @property
    def functions(self) -> list[Function]:
        return [each for each in (self.fitness, self.combine) if isinstance(each, Function)]

    def portable(self) -> "Experiment":
        return replace(self, **{each.role: each.portable() for each in self.functions})  # type: ignore[arg-type]

    def planned(self, **changes: Any) -> "Experiment":
        return replace(self, plan=self.plan.model_copy(update=changes))

    def as_data(self) -> dict[str, Any]:
        data = {"name": self.name, **self.game.as_data()}
        for key, scenarios in (("scenarios", self.scenarios), ("goal", self.goal)):
            if scenarios:
                data[key] = [each.model_dump(mode="json", exclude_none=True) for each in scenarios]
        for each in self.functions:
            data[each.role] = {"function": str(each), **each.parameters}
        if self.combine == "min":
            data["combine"] = "min"
        if self.start:
            data["from"] = START_FILE
        if self.neat:
            data["neat_config"] = INI_FILE
        return data | self.plan.model_dump(mode="json", exclude_none=True)

    def files(self, name: str = EXPERIMENT_FILE, ini: str = INI_FILE) -> dict[str, str | bytes]:
        """Files from which this same experiment loads again, the experiment file last."""
        files: dict[str, str | bytes] = dict(source_files(self.code.sources))
        files |= {f"{each.role}.txt": each.listing() for each in self.functions if each.given}
        if self.start:
            files[START_FILE] = self.start.text(self.game)
        if self.neat:
            files[ini] = ini_text(self.neat)
        data = self.as_data() | ({"neat_config": ini} if self.neat else {})
        text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, default_flow_style=None)
        return {**files, name: text}

    def identity(self) -> dict[str, Any]:
        """The settings that must not change when a run goes on, under their `--set` names."""
        settings = _flattened({**self.as_data(), **self.neat})
        for file, text in source_files(self.code.sources).items():
            is_main = self.fitness and file == self.fitness.module
            key = "fitness source" if is_main else f"{CODE}{file}"
            settings[key] = hashlib.sha256(text).hexdigest()[:12]
        settings |= {f"{each.role} source": each.digest for each in self.functions if each.given}
        if self.start:
            settings["from"] = self.start.description()
        return {key: settings[key] for key in settings if key not in ("name", "generations")}


# What a key means when it is left out, as it is from older folders.
UNSTATED: dict[str, Any] = {
    "optimiser": "neat",
    "breeding": DEFAULT_BREEDING,
    "combine": "mean",
    "champion": "fittest",
}


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    before, now = {**UNSTATED, **before}, {**UNSTATED, **now}
    if not any(key.startswith(CODE) for key in before):  # release 0.1 did not record helpers
        now = {key: now[key] for key in now if not key.startswith(CODE)}
    if 0 < before.get("networks", 0) <= now.get("networks", 0):  # a budget may grow
        now = {**now, "networks": before["networks"]}
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    named = [_change(key, before.get(key), now.get(key)) for key in changed[:5]]
    return "; ".join(named + [f"and {len(changed) - 5} more"] * (len(changed) > 5))


def is_digest(key: str) -> bool:
    """Whether this key of an identity stands for code, so that its value tells a reader nothing."""
    return key.startswith(CODE) or key.endswith(" source")


def _change(key: str, before: object, now: object) -> str:
    if not is_digest(key):
        return f"{key} was {before} and is now {now}"
    if key.startswith(CODE):
        return f"{key} has changed"
    return (
        f"the {key.removesuffix(' source')} function's text, or a value that it uses, has changed"
    )


def _flattened(data: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in data.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and key != "sensors":
            value = dict(enumerate(value))
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = list(value) if isinstance(value, tuple) else value
    return flat


class _Dumper(yaml.SafeDumper):
    """Quotes text such as `1e3`, which we would read back as a number."""


_Dumper.yaml_implicit_resolvers = Loader.yaml_implicit_resolvers
