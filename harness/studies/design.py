"""What a study is: arms that each run some seeds, tests for their champions, and measures."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import Field

from harness.config.experiment import Experiment
from harness.core.seeds import MAX_SEED
from harness.errors import InputError
from harness.naming import named
from harness.schema import Settings
from harness.studies.testing import Test

MAX_ARMS = 200
MAX_RUNS = 100_000
THRESHOLD_KEYS = {"fitness_threshold", "no_fitness_termination"}
THRESHOLD_NOTE = "In a study the budget ends a run, so the INI's fitness_threshold was not applied."
Seeds = int | str | range


@dataclass(frozen=True)
class Arm:
    """One experiment of a study, which is run once for each seed."""

    name: str
    experiment: Experiment
    seeds: range
    proofs: int = 0  # how many of the first seeds have their champion proved


class Factor(NamedTuple):
    """One thing that a study varies. Each later level is compared with the first."""

    name: str
    levels: Sequence[str]


class Grid(NamedTuple):
    """How the arms come from the factors.

    `cells` gives the index of the arm for each combination of levels. Combinations share an arm
    where it does not use a factor.
    """

    factors: Sequence[Factor]
    cells: Mapping[tuple[int, ...], int]

    @classmethod
    def of(cls, arms: Sequence[Arm]) -> "Grid":
        """For arms that were simply listed."""
        factor = Factor("arm", [arm.name for arm in arms])
        return cls([factor], {(index,): index for index in range(len(arms))})


@dataclass(frozen=True)
class Design:
    """All that a study is to run and compare."""

    kind: str
    title: str
    arms: Sequence[Arm]
    tests: Sequence[Test]  # for every champion; proofs are on the game of the first
    grid: Grid
    measure: str | None = None  # the key of the main one, if the user chose it
    paired: bool = True  # whether runs with the same seed are compared with each other
    full: bool = False  # whether runs use their whole budget even when nothing can change
    refusals: Sequence[str] = ()  # which apply to a new study, but not to one that is extended
    extras: Sequence[Callable[[], Any]] = ()  # other work for the workers, beside the runs


class ArmEntry(Settings):
    """An arm as a study file or a comparison file gives it."""

    name: str | int | float | None = None
    experiment: str | None = None
    neat_config: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")

    def label(self) -> str:
        """Its own name, or else one made of its settings."""
        if self.name not in (None, ""):
            return str(self.name)
        settings = [setting_label(key, value) for key, value in self.settings.items()]
        return ", ".join(filter(None, [self.experiment, self.neat_config, *settings]))

    def options(self) -> dict[str, Any]:
        """What it changes in its experiment."""
        if self.neat_config:
            return {**self.settings, "neat_config": self.neat_config}
        return dict(self.settings)


def setting_label(key: str, value: object) -> str:
    return f"{key}={named(value)}"


def seed_range(seeds: Seeds, option: str = "--seeds") -> range:
    """N means 0 to N-1, and "100..199" includes both ends."""
    given = seeds
    found = re.fullmatch(r"\s*(\d{1,18})\s*(?:\.\.\s*(\d{1,18})\s*)?", str(seeds))
    if found:
        first, last = found.groups()
        seeds = range(int(first), int(last) + 1) if last else range(int(first))
    if (
        not isinstance(seeds, range)
        or seeds.step != 1
        or not 0 <= seeds.start < seeds.stop <= min(seeds.start + MAX_RUNS, MAX_SEED)
    ):
        raise InputError(
            f"{option} is {given}; give a number from 1 to {MAX_RUNS:,}, or the first and last "
            "of so many, as in 100..199"
        )
    return seeds


def require_distinct(names: Sequence[str], kind: str) -> None:
    """Results are told apart by these names, so two that shared one would be pooled."""
    [(name, uses)] = Counter(names).most_common(1)
    if uses > 1:
        raise InputError(f"two {kind} are both {name!r}; remove or rename one")


def ending_by_budget(arms: Sequence[Arm]) -> list[Arm]:
    """The arms without their INI files' thresholds, unless those are all that they differ in."""
    inis = [arm.experiment.ini for arm in arms]
    differing = {key for ini in inis for key in ini if ini[key] != inis[0].get(key)}
    if differing and differing <= THRESHOLD_KEYS:
        return list(arms)
    return [replace(arm, experiment=without_threshold(arm.experiment)) for arm in arms]


def without_threshold(experiment: Experiment) -> Experiment:
    """A run that an INI's threshold stops would count as never solving. The user's own stands."""
    if experiment.ini.get("no_fitness_termination", True) or experiment.given & THRESHOLD_KEYS:
        return experiment
    ini = {**experiment.ini, "no_fitness_termination": True}
    return replace(experiment, ini=ini, notes=[*experiment.notes, THRESHOLD_NOTE])


def require_comparable(arms: Sequence[Arm]) -> None:
    """Refuses arms that share a name, or do not share a game."""
    require_distinct([arm.name for arm in arms], "arms")
    first, *others = arms
    for other in others:
        if _game_of(other) != _game_of(first):
            raise InputError(
                f"{first.name} and {other.name} play different games, so they share nothing to "
                "compare. If two copies are one game, give both arms the same env"
            )


def _game_of(arm: Arm) -> object:
    """Files of one name in two folders are two games, even if only the data beside them differs."""
    return arm.experiment.game.title, arm.experiment.codes.get("env")
