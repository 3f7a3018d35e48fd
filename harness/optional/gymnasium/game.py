"""An environment's side of the `Game` contract: what it shows, and how it is played and solved."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from keyword import iskeyword
from statistics import fmean
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from harness.core.art import Art
from harness.core.game import Mark, Outcomes, Summary, score_spread
from harness.core.policy import Policy
from harness.core.rollouts import PlayAll
from harness.core.seeds import Stream
from harness.core.sensors import Inputs, Sensors
from harness.core.validation import MeanGoal
from harness.optional.gymnasium.actions import GameWithActions
from harness.optional.gymnasium.chance import play_once
from harness.optional.gymnasium.episode import (
    GymnasiumEpisode,
    Outcome,
    PassMark,
    QuickEngine,
    Reset,
)
from harness.optional.gymnasium.spaces import DEFAULT_STEPS, MAX_OBSERVATIONS

SOLVING_EPISODES = 100  # over which Gymnasium means its reward_threshold


class Gymnasium(GameWithActions):
    """Any Gymnasium environment. docs/reference/gymnasium.md says what each key means."""

    name = "gymnasium"
    scenario_type = Reset
    better: ClassVar[Mapping[str, str]] = {"mean_steps": "neither"}

    sensors: Annotated[Sensors, Field(min_length=1, max_length=MAX_OBSERVATIONS), Mark.WIRING]
    solved_at: float | None = None
    observation_names: Annotated[tuple[str, ...] | None, Mark.WIRING, Mark.LABELS] = None

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        quantities = self.interface.observations
        parts = {"observation_names": quantities, "action_names": self.interface.actions}
        for key, own in parts.items():
            names = getattr(self, key)
            if names is not None and not len(names) == len(set(names)) == len(own):
                raise ValueError(f"{key}: give {len(own)} different names, one for each")
        for name in self.inputs.aliases.values():
            if not name.isidentifier() or iskeyword(name) or name in quantities:
                raise ValueError(f"observation_names: {name!r} cannot stand in a formula")
        return self

    @property
    def inputs(self) -> Inputs:
        return _inputs(self.sensors, self.interface.observations, self.observation_names or ())

    @property
    def has_chance(self) -> bool:
        return self.interface.has_chance

    @property
    def pass_mark(self) -> PassMark | None:
        """It also is the mean that solves the game. Without one, nothing counts as solving."""
        interface = self.interface
        if self.solved_at is not None:
            return PassMark(self.solved_at, interface.steps)
        if interface.reward_threshold is None:
            return None
        return PassMark(interface.reward_threshold, interface.own_steps or interface.steps)

    @property
    def passing(self) -> str | None:  # type: ignore[override]
        return f"a return of at least {self.pass_mark.score:g}" if self.pass_mark else None

    def mean_goal(self, seed: int) -> MeanGoal | None:
        if self.pass_mark is None:
            return None
        whole = Reset(steps=self.pass_mark.steps)
        episodes = [whole.drawn(Stream.SOLVING, seed, index) for index in range(SOLVING_EPISODES)]
        return MeanGoal(episodes, self.pass_mark.score)

    def mean_goal_phrase(self) -> str:
        assert self.pass_mark
        if not self.has_chance:
            return f"{self.passing} in a whole episode"
        return (
            f"a mean return of at least {self.pass_mark.score:g} over {SOLVING_EPISODES} whole "
            "episodes that are neither its training nor its test"
        )

    def play_sparingly(
        self, play_all: PlayAll, scenarios: Sequence[Any], policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        if self.has_chance:
            return play_all(scenarios, policies)
        return play_once(play_all, scenarios, policies)

    def notes(self, outcomes: Sequence[Outcome]) -> list[str]:
        notes = list(self._notes)
        if not self.has_chance and len(outcomes) == 1:
            notes.append("This game has no chance in it, so it has only one episode.")
        has_limit = self.interface.own_steps or "max_episode_steps" in self.env_options
        cut = [
            outcome
            for outcome in outcomes
            if not outcome.terminated and outcome.frames == DEFAULT_STEPS
        ]
        if cut and not has_limit:
            notes.append(
                f"This game declares no limit, so episodes were cut after {DEFAULT_STEPS:,} steps. "
                "For longer ones, add --set env_options.max_episode_steps=N"
            )
        return notes

    def start(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, self.pass_mark, scenario, draws=False)

    def compiled_engine(self, scenarios: Sequence[Reset]) -> QuickEngine:
        return QuickEngine(self, self.pass_mark, scenarios)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary:
        summary = super().summarise(outcomes) | {
            **score_spread(outcomes),
            "mean_steps": fmean(outcome.frames for outcome in outcomes),
        }
        if self.passing:
            summary["passed"] = sum(outcome.passed for outcome in outcomes)
        return summary

    def art(self) -> Art[GymnasiumEpisode]:
        from harness.optional.gymnasium.art import GymnasiumArt

        return GymnasiumArt(self, self.pass_mark)


@lru_cache(16)  # there may be a thousand quantities
def _inputs(sensors: Sensors, quantities: Sequence[str], names: Sequence[str]) -> Inputs:
    pairs = zip(quantities, names, strict=False)
    aliases = {quantity: name for quantity, name in pairs if name != quantity}
    notes = {}
    for index, quantity in enumerate(quantities):
        place = f"number {index} of the flattened observation, from 0"
        notes[quantity] = f"{aliases[quantity]}, {place}" if quantity in aliases else place
    return Inputs(sensors, quantities, aliases=aliases, notes=notes)
