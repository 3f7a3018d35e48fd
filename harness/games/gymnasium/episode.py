"""Episodes of an environment: step by step for any policy, and quickly for a network."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from pydantic import Field

from harness.core.game import Scenario, Traced
from harness.core.network import Network
from harness.core.randomness import Randomness, seed_generators
from harness.core.tape import Floats
from harness.games.gymnasium.deciding import decide, respond, scaled_action
from harness.games.gymnasium.discovery import require_still_repeating
from harness.games.gymnasium.interface import MAX_STEPS
from harness.games.gymnasium.making import Maker
from harness.games.gymnasium.stepping import Stepper

if TYPE_CHECKING:
    from gymnasium import Env

    from harness.games.gymnasium.game import Gymnasium


Returned = TypeVar("Returned")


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


class GymnasiumEpisode:
    """One episode, a step at a time. If it `draws`, its environment can be asked to render."""

    def __init__(self, game: "Gymnasium", scenario: Reset, draws: bool) -> None:
        self.game = game
        self.maker = game.maker()
        self.draws = draws
        self.env = self.maker.take(draws)
        self.rule = game.action_rule()
        self.action_of = _action_reader(self.env, self.rule)
        self.randomness = Randomness(scenario.seed or 0)
        observation = np.zeros(len(game.quantities))
        self.stepper = self._call(
            partial(_begin, game, self.maker, self.env, scenario, observation)
        )

    @property
    def over(self) -> bool:
        return self.stepper.over

    @property
    def score(self) -> float:
        return self.stepper.score

    @property
    def frames(self) -> int:
        return self.stepper.frames

    def quantities(self) -> Sequence[float]:
        values: list[float] = self.stepper.observation.tolist()
        return values

    def act(self, outputs: Sequence[float]) -> None:
        action = self.action_of(decide(self.rule, np.array(outputs, np.float64), 0))
        self._call(partial(self.stepper.step, action))
        # One that draws stays with its episode, whose last frame may still be on show.
        if self.over and self.game.interface.reusable and not self.draws:
            self.maker.idle.append(self.env)

    def outcome(self) -> Outcome:
        return _outcome(self.game, self.stepper)

    def _call(self, call: Callable[[], Returned]) -> Returned:
        """Each call has the scope to itself, since other code runs in between."""
        with self.maker.scope(self.randomness):
            return self.maker.noting_reads(call)


class QuickEngine:
    """Plays networks through the same scenarios, with one compiled call a step."""

    def __init__(self, game: "Gymnasium", scenarios: Sequence[Reset]) -> None:
        self.game = game
        self.scenarios = scenarios
        self.maker = game.maker()
        self.sensors = game.program.rows
        self.work = game.program.blank_work()
        self.observation = self.work[: len(game.quantities)]  # where formulas read it
        self.rule = game.action_rule()

    def __call__(self, network: Network) -> list[Outcome]:
        require_still_repeating(self.maker)
        with self.maker.scope(None):
            return [
                self.maker.noting_reads(partial(self._play, network, scenario))
                for scenario in self.scenarios
            ]

    def _play(self, network: Network, scenario: Reset) -> Outcome:
        env = self.maker.take(draws=False)
        if not self.maker.is_known:
            seed_generators(scenario.seed or 0)
        stepper = _begin(self.game, self.maker, env, scenario, self.observation)
        values = network.blank_values()
        count = len(self.observation)
        choose = partial(respond, self.work, self.sensors, network.tape, values, self.rule, count)
        stepper.play(choose, _action_reader(env, self.rule), until=stepper.limit)
        if self.game.interface.reusable:
            self.maker.idle.append(env)
        return _outcome(self.game, stepper)


def _begin(
    game: "Gymnasium", maker: Maker, env: "Env[Any, Any]", scenario: Reset, observation: Floats
) -> Stepper:
    limit = scenario.steps or game.interface.steps
    return Stepper(maker, env, scenario.seed or 0, limit, observation)


def _outcome(game: "Gymnasium", stepper: Stepper) -> Outcome:
    mark = game.pass_mark
    passed = mark is not None and stepper.score >= mark
    return Outcome(stepper.score, stepper.frames, passed, stepper.terminated)


def _action_reader(env: "Env[Any, Any]", rule: Floats) -> Callable[[int], Any]:
    """What gives the environment's own action, once `decide` has returned a choice."""
    space: Any = env.action_space
    if hasattr(space, "n"):
        return partial(add, int(space.start))
    action = scaled_action(rule).reshape(space.shape)
    return lambda _: action.astype(space.dtype)
