"""Episodes of an environment: step by step for any policy, and quickly for networks."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import Field

from harness.core.game import Scenario
from harness.core.network import Network
from harness.core.stepping import Traced
from harness.optional.gymnasium import playing
from harness.optional.gymnasium.actions import GameWithActions
from harness.optional.gymnasium.interface import MAX_STEPS


class Reset(Scenario):
    """One episode, from the reset that its `seed` gives."""

    noun = "episodes"

    steps: int | None = Field(None, ge=1, le=MAX_STEPS)  # in place of the environment's own limit


class PassMark(NamedTuple):
    """The return that passes an episode, and the limit of the episodes that it is meant for."""

    score: float
    steps: int

    def is_met(self, end: playing.Moment, limit: int) -> bool:
        """A shorter episode loses less, so one that we cut short passes only a mark above 0."""
        is_cut_short = not end.terminated and end.frames == limit < self.steps
        return end.score >= self.score and (self.score > 0 or not is_cut_short)


class _Outcome(NamedTuple):
    score: float  # the return
    frames: int  # steps
    passed: bool  # whether the return reached the game's pass mark
    terminated: bool  # whether it ended by itself, and was not cut


class Outcome(_Outcome, Traced):
    """How an episode went. This is what a fitness function is given."""

    info: Any  # what the last step returned as its dictionary
    last_observation: Sequence[float]


class GymnasiumEpisode:
    """One episode, a step at a time. Only the latest that `draws` can be played and shown."""

    def __init__(
        self, game: GameWithActions, mark: PassMark | None, scenario: Reset, draws: bool
    ) -> None:
        self.mark = mark
        self.ask = partial(game.ask, draws=draws)
        self.key = playing.SHOWN if draws else uuid4().hex
        self.start = _start(game, scenario)
        self.moment = self.ask(playing.begin, self.key, _controls(game), self.start)

    @property
    def over(self) -> bool:
        return self.moment.over

    @property
    def score(self) -> float:
        return self.moment.score

    @property
    def frames(self) -> int:
        return self.moment.frames

    def quantities(self) -> Sequence[float]:
        return self.moment.observation

    def act(self, outputs: Sequence[float]) -> None:
        self.moment = self.ask(playing.act, self.key, list(map(float, outputs)))

    def outcome(self) -> Outcome:
        return _outcome(self.mark, self.moment, self.start.limit)


class QuickEngine:
    """Plays networks through the same scenarios, with one compiled call a step."""

    def __init__(
        self, game: GameWithActions, mark: PassMark | None, scenarios: Sequence[Reset]
    ) -> None:
        self.game = game
        self.mark = mark
        self.controls = _controls(game)
        self.starts = [_start(game, scenario) for scenario in scenarios]

    def __call__(self, networks: Sequence[Network]) -> list[list[Outcome]]:
        """Plays them all in one request, as each request costs as much as dozens of steps."""
        tapes = [(network.tape.tobytes(), len(network.blank_values())) for network in networks]
        played = self.game.ask(playing.play_networks, self.controls, self.starts, tapes)
        outcome = partial(_outcome, self.mark)
        limits = [start.limit for start in self.starts]
        return [list(map(outcome, ends, limits)) for ends in played]


def _controls(game: GameWithActions) -> playing.Controls:
    return playing.Controls(
        observations=len(game.inputs.quantities),
        sensors=game.inputs.program.rows,
        work=game.inputs.program.blank_work(),
        rule=game.action_rule(),
        reusable=game.interface.reusable,
    )


def _start(game: GameWithActions, scenario: Reset) -> playing.Start:
    return playing.Start(scenario.seed or 0, scenario.steps or game.interface.steps)


def _outcome(mark: PassMark | None, end: playing.Moment, limit: int) -> Outcome:
    passed = mark is not None and mark.is_met(end, limit)
    outcome = Outcome(end.score, end.frames, passed, end.terminated)
    outcome.info = end.info
    outcome.last_observation = end.observation
    return outcome
