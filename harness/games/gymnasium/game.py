"""An environment's side of the `Game` contract: what it shows, and how it is played and solved."""

from collections.abc import Mapping, Sequence
from keyword import iskeyword
from statistics import fmean
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from harness.core.art import Art
from harness.core.game import BatchEngine, Outcomes, Sensors, Summary, score_spread
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.rollouts import PlayAll
from harness.core.seeds import Stream
from harness.core.validation import MeanGoal
from harness.games.gymnasium.actions import GameWithActions
from harness.games.gymnasium.chance import play_once
from harness.games.gymnasium.episode import GymnasiumEpisode, Outcome, QuickEngine, Reset
from harness.games.gymnasium.spaces import DEFAULT_STEPS, MAX_OBSERVATIONS

SOLVING_EPISODES = 100  # over which Gymnasium means its reward_threshold


class Gymnasium(GameWithActions):
    """Any Gymnasium environment. docs/your-own-game.md says what each key means."""

    name = "gymnasium"
    scenario_type = Reset
    scenario_noun = "episodes"
    shipped_sensors: ClassVar[Mapping[str, str]] = {}
    better: ClassVar[Mapping[str, str]] = {"mean_steps": "neither"}
    naming_keys = ("observation_names", "action_names")
    network_keys = ("sensors", "one_output", "threshold", "output_range", *naming_keys)

    sensors: Annotated[Sensors, Field(min_length=1, max_length=MAX_OBSERVATIONS)]
    solved_at: float | None = None
    observation_names: tuple[str, ...] | None = None

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        parts = (self.quantities, self.interface.actions)
        for key, own in zip(self.naming_keys, parts, strict=True):
            names = getattr(self, key)
            if names is not None and not len(names) == len(set(names)) == len(own):
                raise ValueError(f"{key}: give {len(own)} different names, one for each")
        for name in self.quantity_names.values():
            if not name.isidentifier() or iskeyword(name) or name in self.quantities:
                raise ValueError(f"observation_names: {name!r} cannot stand in a formula")
        return self

    @property
    def quantities(self) -> Sequence[str]:  # type: ignore[override]
        return self.interface.observations

    @property
    def quantity_notes(self) -> Mapping[str, str]:  # type: ignore[override]
        notes = {}
        for at, quantity in enumerate(self.quantities):
            place = f"number {at} of the flattened observation, from 0"
            name = self.quantity_names.get(quantity)
            notes[quantity] = f"{name}, {place}" if name else place
        return notes

    @property
    def quantity_names(self) -> Mapping[str, str]:
        pairs = zip(self.quantities, self.observation_names or (), strict=False)
        return {quantity: name for quantity, name in pairs if name != quantity}

    @property
    def has_chance(self) -> bool:
        return self.interface.has_chance

    @property
    def whole_steps(self) -> int:
        """The limit of the episodes that the pass mark is meant for."""
        own = self.interface.own_steps if self.solved_at is None else None
        return own or self.interface.steps

    @property
    def pass_mark(self) -> float | None:
        """The return that passes a scenario, and the mean that solves the game, if any does."""
        return self.interface.reward_threshold if self.solved_at is None else self.solved_at

    @property
    def passing(self) -> str | None:  # type: ignore[override]
        return None if self.pass_mark is None else f"a return of at least {self.pass_mark:g}"

    def mean_goal(self, seed: int) -> MeanGoal | None:
        if self.pass_mark is None:
            return None
        whole = Reset(steps=self.whole_steps)
        episodes = [whole.drawn(Stream.SOLVING, seed, index) for index in range(SOLVING_EPISODES)]
        return MeanGoal(episodes, self.pass_mark)

    def mean_goal_phrase(self) -> str:
        if not self.has_chance:
            return f"{self.passing} in a whole episode"
        return (
            f"a mean return of at least {self.pass_mark:g} over {SOLVING_EPISODES} whole episodes "
            "that are neither its training nor its test"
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
        cut = [each for each in outcomes if not each.terminated and each.frames == DEFAULT_STEPS]
        if cut and not has_limit:
            notes.append(
                f"This game declares no limit, so episodes were cut after {DEFAULT_STEPS:,} steps. "
                "For longer ones, add --set env_options.max_episode_steps=N"
            )
        return notes

    def start(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, scenario, draws=False)

    def start_shown(self, scenario: Reset, engine: str = "fast") -> GymnasiumEpisode:
        return GymnasiumEpisode(self, scenario, draws=True)

    def compiled_engine(self, scenarios: Sequence[Reset]) -> QuickEngine:
        return QuickEngine(self, scenarios)

    def batch_engine(self, scenarios: Sequence[Any], name: str = "fast") -> BatchEngine:
        one_by_one = super().batch_engine(scenarios, name)
        quick = QuickEngine(self, scenarios)

        def play(policies: Sequence[Policy]) -> Sequence[Outcomes]:
            networks = [policy for policy in policies if isinstance(policy, Network)]
            if len(networks) < len(policies):
                return one_by_one(policies)
            played = zip(quick.play_all(networks), networks, strict=True)
            return [self.traced(outcomes, scenarios, network) for outcomes, network in played]

        return play

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary:
        summary = super().summarise(outcomes) | {
            **score_spread(outcomes),
            "mean_steps": fmean(outcome.frames for outcome in outcomes),
        }
        if self.passing:
            summary["passed"] = sum(outcome.passed for outcome in outcomes)
        return summary

    def art(self) -> Art[GymnasiumEpisode]:
        from harness.games.gymnasium.art import GymnasiumArt

        return GymnasiumArt(self)
