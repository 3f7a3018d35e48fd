"""Flappy Bird's settings, and its side of the `Game` contract."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from harness.core.art import Art
from harness.core.decision import Action, Decision, Largest, Switch
from harness.core.game import Game, Mark, Outcome, Scenario, Summary, score_spread
from harness.core.policy import Policy
from harness.core.proof import Progress, Proof
from harness.core.sensors import Inputs
from harness.errors import InputError, unknown
from harness.files.reading import plain
from harness.games import game_data
from harness.games.flappy import fitness, ple, prover
from harness.games.flappy.deciding import RULES
from harness.games.flappy.episode import FlappyEpisode
from harness.games.flappy.fast import FastEngine
from harness.games.flappy.flight import Conditions, Flight
from harness.games.flappy.rules import COURSES, GROUND, Course, usual_tops
from harness.games.flappy.sensors import QUANTITIES, QUANTITY_NOTES, SENSORS
from harness.schema import one_of

TEST_PIPES = 1000
# Li's three levels of difficulty, as we read them. A fixed top is the middle of its usual range.
LEVELS: dict[str, dict[str, Any]] = {
    "easy": {"opening": 160, "tops": [101, 101]},
    "medium": {"opening": 100, "tops": [108, 108]},
    "hard": {"opening": 100, "tops": None},
}
OUTPUT_NAMES = {
    "high": ("flap",),
    "low": ("rest",),
    "first": ("flap", "rest"),
    "second": ("rest", "flap"),
}
ACTIONS = {"flap": Action(True, "flaps"), "rest": Action(False, "rests")}
OPPOSITE_RULES = {"high": "low", "low": "high", "first": "second", "second": "first"}


class Flappy(Game):
    """Flappy Bird. docs/reference/experiments.md says what each key means."""

    name = "flappy"
    scenario_type = Flight
    passing = "scoring every pipe without a crash"
    better: ClassVar[Mapping[str, str]] = {"deaths": "lower"}
    other_engines: ClassVar[Mapping[str, Callable[[], object]]] = {"ple": ple.environment}

    threshold: Annotated[float, Mark.WIRING] = 0.4
    flaps_on: Annotated[str, one_of("rule", RULES), Mark.WIRING, Mark.RARE] = "high"
    course: Annotated[str, one_of("course", COURSES)] = "authors"
    opening: int = Field(100, ge=30, le=300)
    tops: tuple[int, int] | None = None
    gravity: Annotated[int, Mark.RARE] = Field(1, ge=1, le=10)
    flap_power: Annotated[int, Mark.RARE] = Field(9, ge=1, le=30)
    level: str | None = Field(None, exclude=True)  # only ever given; see `expanded`

    @classmethod
    def expanded(cls, keys: Mapping[str, Any]) -> dict[str, Any]:
        """`level` is short for an opening and a range of tops."""
        if "pipe_speed" in keys:
            raise ValueError(
                "pipe_speed stays PLE's 4 pixels a frame, since its scoring depends on that: at "
                "another speed a pipe scores twice or not at all. Change gravity, flap_power, "
                "opening or course instead"
            )
        others = dict(keys)
        name = others.pop("level", None)
        if name is None:
            return others
        if str(name) not in LEVELS:
            raise ValueError(f"level: {unknown('level', name, LEVELS)}")
        level = LEVELS[name]
        if any(plain(others.get(key, value)) != value for key, value in level.items()):
            raise ValueError("level sets the opening and the tops; give it or them, not both")
        return others | deepcopy(level)

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return cls.expanded(data) if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _tops_fit(self) -> Self:
        low, high = self.top_range
        if not 0 <= low <= high <= self.lowest_top:
            raise ValueError(f"tops: give the lowest and the highest, from 0 to {self.lowest_top}")
        return self

    @property
    def inputs(self) -> Inputs:
        constants = {"opening": self.opening}
        return Inputs(self.sensors, QUANTITIES, SENSORS, constants, notes=QUANTITY_NOTES)

    @property
    def output_names(self) -> Sequence[str]:
        return OUTPUT_NAMES[self.flaps_on]

    @property
    def title(self) -> str:
        return "Flappy Bird"

    @property
    def conditions(self) -> Conditions:
        """Its keys, in the form that the engines and the prover take."""
        course = Course(*COURSES[self.course], self.opening, self.gravity, self.flap_power)
        rule = RULES.index(self.flaps_on)
        return Conditions(course, self.top_range, self.inputs, rule, self.threshold)

    @property
    def top_range(self) -> tuple[int, int]:
        """The lowest and the highest top of a random gap, both included."""
        return self.tops or usual_tops(self.opening)

    @property
    def lowest_top(self) -> int:
        """The top of a gap that ends at the ground."""
        return int(GROUND) - self.opening

    @classmethod
    def unguessable_keys(cls, outputs: int) -> Mapping[str, str]:
        if outputs == 2:
            return {"sensors": "...", "flaps_on": "second (or first: the output that means flap)"}
        return {"sensors": "...", "threshold": "..."}

    def decision(self) -> Decision:
        if len(self.output_names) == 2:
            return Largest([ACTIONS[name] for name in self.output_names])
        comparison: Literal[">=", "<"] = ">=" if self.flaps_on == "high" else "<"
        return Switch(comparison, self.threshold, ACTIONS["flap"], ACTIONS["rest"])

    def other_wirings(self) -> Sequence[Mapping[str, object]]:
        return [{"flaps_on": OPPOSITE_RULES[self.flaps_on]}]

    def unused_keys(self) -> dict[str, str]:
        has_two = len(self.output_names) == 2
        return {"threshold": "the larger of two outputs decides"} if has_two else {}

    def scenario(self, data: object, source: object) -> Flight:
        flight = super().scenario(data, source)
        assert isinstance(flight, Flight)
        if flight.gaps and max(flight.gaps) > self.lowest_top:
            raise InputError(
                f"{source}: gaps: a top of {max(flight.gaps)} puts the gap in the ground; "
                f"use 0 to {self.lowest_top}"
            )
        return flight

    def unseen(self, options: Mapping[str, object], length: int | None = None) -> list[Scenario]:
        usual = {"until": "behind"} if "gaps" in options else {"pipes": length or TEST_PIPES}
        return super().unseen({**usual, **options})

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary:
        return {
            **super().summarise(outcomes),
            **score_spread(outcomes),
            "deaths": sum(not outcome.passed for outcome in outcomes),
        }

    def best_failures(self, scenario: Flight, passed: Any) -> Sequence[Outcome]:
        return fitness.extreme_deaths(passed, dies_after_scoring=scenario.until == "behind")

    def prove(self, policy: Policy, progress: Progress | None = None) -> Proof:
        assumptions = {"course": self.course, "opening": self.opening, "tops": [*self.top_range]}
        stored = game_data(self)  # which has these two only if they have been changed
        assumptions |= {key: stored[key] for key in ("gravity", "flap_power") if key in stored}
        return prover.prove(self.conditions, assumptions, policy, progress)

    def counterexample(self, policy: Policy, choice: int) -> Flight | None:
        killer = prover.find_killer(self.conditions, policy, choice)
        return Flight(gaps=tuple(killer), until="behind") if killer else None

    def start(self, scenario: Flight, engine: str = "fast") -> FlappyEpisode:
        return (ple.PleEpisode if engine == "ple" else FlappyEpisode)(self.conditions, scenario)

    def compiled_engine(self, scenarios: Sequence[Flight]) -> FastEngine:
        return FastEngine(self.conditions, scenarios)

    def art(self) -> Art[FlappyEpisode]:
        from harness.games.flappy.art import FlappyArt

        return FlappyArt(self.course, self.conditions)
