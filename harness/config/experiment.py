"""A resolved experiment: everything that decides a run's result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Protocol, runtime_checkable

from pydantic import Field

from harness.config.functions import Function, Role
from harness.config.ini import neat_config
from harness.config.layers import Author
from harness.core.counterexamples import Counterexamples
from harness.core.game import Game, Mark, Scenario, Seed
from harness.core.validation import MeanGoal, ScoredByMeans
from harness.errors import InputError
from harness.games import game_data
from harness.optimisers import DEFAULT_OPTIMISER
from harness.optimisers.settings import CLASS_KEYS, OptimiserSettings, OwnClass, Setup
from harness.runs.formats import START, Solving
from harness.runs.start import Start
from harness.schema import Settings, one_of

if TYPE_CHECKING:
    from harness.usercode.code import Code

MAX_GENERATIONS = 1_000_000
EXPERIMENT_FILE = "experiment.yaml"
INI_FILE = "neat.ini"
# The keys that name a function, each with what that function is called with.
ROLES = {
    "fitness": Role("fitness", arguments=("an outcome",)),
    "combine": Role("combine", arguments=("a generation", "a memory")),
    **{key: Role(key) for key in CLASS_KEYS},
}


@runtime_checkable
class HasCode(Protocol):
    """A game whose rules are not ours. Its runs keep its files, and are checked by playing."""

    def code(self) -> "Code": ...

    def with_code(self, code: "Code") -> Game:
        """The same game, played by another import of its code."""

    def deciding_keys(self) -> Mapping[str, object]:
        """What identifies it, wherever its code lies, in place of or besides its own keys."""

    def versions(self) -> Mapping[str, str]:
        """The versions of the libraries that play the game."""


class Plan(Settings):
    """The keys of an experiment that are plain values, and belong to no game or optimiser."""

    engine: str = "fast"
    generations: int = Field(100, ge=1, le=MAX_GENERATIONS)
    networks: int | None = Field(None, ge=1)  # a budget in networks played
    optimiser: str = DEFAULT_OPTIMISER
    seed: Seed | None = None
    stop_when_passing: int | None = Field(None, ge=1)
    validation_draws: int = Field(10, ge=1, le=1000)
    champion: Annotated[str, one_of("rule", ("fittest", "validation"))] | None = None
    counterexamples: Counterexamples | None = None


class LeftOut(NamedTuple):
    """A key of the user's that an experiment cannot even hold, though another arm may."""

    value: object
    reason: str
    mistake: str = ""  # the refusal if no arm takes it, for a key that is then simply unknown


@dataclass(frozen=True)
class Experiment:
    """What `load_experiment` makes of the layers. Two are equal if they would give the same run."""

    name: str
    game: Game
    plan: Plan
    optimiser: OptimiserSettings
    scenarios: Sequence[Scenario]
    goal: Sequence[Scenario]  # what "solved" means, if not the scenarios
    fitness: Function | None  # None where the optimiser needs none
    combine: Function | Literal["min"] | None  # None is the weighted mean
    ini: Mapping[str, Any]  # every key of the INI file, or none if it has no such file
    start: Start | None
    classes: Sequence[Function] = ()  # the user's subclasses of neat-python's

    # How it was resolved: who set each key, the user's keys that it could not take, and notes on
    # what was chosen for the user.
    set_by: Mapping[str, Author] = field(default_factory=dict, compare=False)
    left_out: Mapping[str, LeftOut] = field(default_factory=dict, compare=False)
    notes: Sequence[str] = field(default=(), compare=False)

    @property
    def given(self) -> set[str]:
        """The keys that the user set."""
        return {key for key, author in self.set_by.items() if author.is_user}

    @property
    def seed(self) -> int:
        """The run's seed. Until it has one, this is 0, which serves for trying things out."""
        return self.plan.seed or 0

    @property
    def pop_size(self) -> int:
        """Without an INI file, a generation is one network."""
        return int(self.ini.get("pop_size", 1))

    @property
    def origin(self) -> str | None:
        """Where its first networks come from, if it has a start that its optimiser uses."""
        has_room = self.optimiser.room_for_start(self.pop_size)
        return self.start.origin if self.start and has_room else None

    @property
    def is_fixed(self) -> bool:
        """Whether every generation plays the same listed scenarios."""
        return all(scenario.is_fixed for scenario in self.scenarios)

    @property
    def mean_goal(self) -> MeanGoal | None:
        """What solving is, where that is not to pass every one of some scenarios."""
        if isinstance(self.game, ScoredByMeans) and not self.goal:
            return self.game.mean_goal(self.seed)
        return None

    @property
    def solving(self) -> Solving:
        """What it takes to solve its task, as a run records that."""
        if self.mean_goal:
            return Solving(rule="mean")
        if self.plan.counterexamples:
            return Solving(rule="proof")
        if self.optimiser.learns_by_playing:
            return Solving(rule="validation")
        if self.goal:
            return Solving(rule="goal", scenarios=len(self.goal))
        return Solving(rule="training", scenarios=len(self.scenarios))

    @property
    def functions(self) -> list[Function]:
        """All that it names as code, classes included."""
        return [*self.scoring_functions, *self.classes]

    @property
    def scoring_functions(self) -> list[Function]:
        return [
            function for function in (self.fitness, self.combine) if isinstance(function, Function)
        ]

    @property
    def codes(self) -> dict[str, "Code"]:
        """The code that is not ours, by the key that names it. A run with any is checked."""
        codes = {function.key: function.code for function in self.functions if function.code}
        if isinstance(self.game, HasCode):
            codes["env"] = self.game.code()
        return codes

    @property
    def code_files(self) -> dict[str, bytes]:
        """The text of that code, by its place in a run folder."""
        files: dict[str, bytes] = {}
        for key, code in self.codes.items():
            listing = {f"{key}.txt": code.listing.encode()} if code.listing else {}
            for name, text in (code.files | listing).items():
                if files.setdefault(name, text) != text:
                    raise InputError(f"two different files are both called {name}; rename one")
        return files

    def with_functions(self, change: Callable[[Function], Function]) -> "Experiment":
        changed: dict[str, Any] = {
            function.key: change(function) for function in self.scoring_functions
        }
        return replace(self, classes=tuple(map(change, self.classes)), **changed)

    def with_code(self, change: Callable[["Code"], "Code"]) -> "Experiment":
        """A copy in which each of the `codes` has been changed."""
        game = self.game
        if isinstance(game, HasCode):
            game = game.with_code(change(game.code()))
        return replace(self, game=game).with_functions(
            lambda function: replace(function, code=function.code and change(function.code))
        )

    def portable(self) -> "Experiment":
        """A copy whose every run starts from the functions that were given, as they are now."""
        return self.with_code(lambda code: code.portable())

    def planned(self, **changes: Any) -> "Experiment":
        """A copy with another seed or budget, for one run of it."""
        return replace(self, plan=self.plan.model_copy(update=changes))

    def setup(
        self, reporters: Sequence[object] = (), classes: Mapping[str, OwnClass] | None = None
    ) -> Setup:
        """What its optimiser is built from. `classes` are its own, once they are loaded."""
        start = self.start.networks if self.start else ()
        config = partial(neat_config, self.ini)
        return Setup(self.game, self.seed, config, start, reporters, classes or {})

    def as_data(self, *without: Mark) -> dict[str, Any]:
        """Its keys as a file has them, less those of its game that have any of these marks."""
        data = {"name": self.name, **game_data(self.game, *without)}
        for key, scenarios in (("scenarios", self.scenarios), ("goal", self.goal)):
            if scenarios:
                data[key] = [
                    scenario.model_dump(mode="json", exclude_none=True) for scenario in scenarios
                ]
        for function in self.functions:
            data[function.key] = {"function": function.name, **function.parameters}
        if self.combine == "min":
            data["combine"] = "min"
        if self.start:
            data["from"] = START.name
        if self.ini:
            data["neat_config"] = INI_FILE
        data |= self.plan.model_dump(mode="json", exclude_none=True)
        if "optimiser" not in self.set_by:
            del data["optimiser"]
        return data | self.optimiser.as_data()
