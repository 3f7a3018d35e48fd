"""Episodes of an environment: step by step for any policy, and quickly for networks."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

from pydantic import Field

from harness.core.game import Scenario, Traced
from harness.core.network import Network
from harness.games.gymnasium import playing
from harness.games.gymnasium.interface import MAX_STEPS

if TYPE_CHECKING:
    from harness.games.gymnasium.game import Gymnasium


class Reset(Scenario):
    """One episode, from the reset that its `seed` gives."""

    steps: int | None = Field(None, ge=1, le=MAX_STEPS)  # in place of the environment's own limit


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

    def __init__(self, game: "Gymnasium", scenario: Reset, draws: bool) -> None:
        self.game = game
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
        return _outcome(self.game, self.moment, self.start.limit)


class QuickEngine:
    """Plays networks through the same scenarios, with one compiled call a step."""

    def __init__(self, game: "Gymnasium", scenarios: Sequence[Reset]) -> None:
        self.game = game
        self.controls = _controls(game)
        self.starts = [_start(game, scenario) for scenario in scenarios]

    def __call__(self, network: Network) -> list[Outcome]:
        [outcomes] = self.play_all([network])
        return outcomes

    def play_all(self, networks: Sequence[Network]) -> list[list[Outcome]]:
        """In one request, as each costs as much as dozens of steps."""
        tapes = [(network.tape.tobytes(), len(network.blank_values())) for network in networks]
        played = self.game.ask(playing.play_networks, self.controls, self.starts, tapes)
        outcome = partial(_outcome, self.game)
        limits = [start.limit for start in self.starts]
        return [list(map(outcome, ends, limits)) for ends in played]


def _controls(game: "Gymnasium") -> playing.Controls:
    return playing.Controls(
        observations=len(game.quantities),
        sensors=game.program.rows,
        work=game.program.blank_work(),
        rule=game.action_rule(),
        reusable=game.interface.reusable,
    )


def _start(game: "Gymnasium", scenario: Reset) -> playing.Start:
    return playing.Start(scenario.seed or 0, scenario.steps or game.interface.steps)


def _outcome(game: "Gymnasium", end: playing.Moment, limit: int) -> Outcome:
    mark = game.pass_mark
    # A shorter episode loses less, so one that we cut short cannot pass a mark that is not above 0.
    is_cut_short = not end.terminated and end.frames == limit < game.whole_steps
    passed = mark is not None and end.score >= mark and (mark > 0 or not is_cut_short)
    outcome = Outcome(end.score, end.frames, passed, end.terminated)
    outcome.info = end.info
    outcome.last_observation = end.observation
    return outcome
