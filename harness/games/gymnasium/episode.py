"""Episodes of an environment: step by step for any policy, and quickly for a network."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from harness.core.game import Scenario, Traced
from harness.core.network import Network
from harness.core.randomness import Randomness
from harness.core.tape import Floats
from harness.games.gymnasium.deciding import NOT_A_NUMBER, decide, respond, scaled_action
from harness.games.gymnasium.interface import MAX_STEPS
from harness.games.gymnasium.making import Maker
from harness.games.gymnasium.stepping import Stepper

if TYPE_CHECKING:
    from gymnasium import Env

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


class GymnasiumEpisode:
    """One episode. If it `draws`, its environment can be asked to render."""

    def __init__(self, game: "Gymnasium", maker: Maker, scenario: Reset, draws: bool) -> None:
        assert scenario.seed is not None
        self.game = game
        self.maker = maker
        self.draws = draws
        self.env = maker.take(draws)
        self.randomness = Randomness(scenario.seed)
        self.rule = game.action_rule()
        self.action_of = _action_reader(self.env, self.rule)
        self.work = game.program.blank_work()
        observation = self.work[: len(game.quantities)]
        limit = scenario.steps or game.interface.steps
        self.begin = partial(Stepper, maker, self.env, scenario.seed, limit, observation)
        self.over = False
        self.score = 0.0
        self.frames = 0

    def start(self) -> Self:
        """Resets the environment, for `act`."""
        with self.maker.scope(self.randomness):
            self.stepper = self.maker.noting_reads(self.begin)
        self.stepper.require_numbers()
        return self

    def quantities(self) -> Sequence[float]:
        values: list[float] = self.stepper.observation.tolist()
        return values

    def act(self, outputs: Sequence[float]) -> None:
        action = self.action_of(decide(self.rule, np.array(outputs, np.float64), 0))
        with self.maker.scope(self.randomness):  # each time, as other code runs in between
            self.maker.noting_reads(partial(self.stepper.step, action))
        self._catch_up()

    def play(self, network: Network) -> Outcome:
        """The whole episode, in place of `start` and `act`, with one compiled call a step."""
        with self.maker.scope(self.randomness):
            self.maker.noting_reads(partial(self._play, network))
        self._catch_up()
        return self.outcome()

    def outcome(self) -> Outcome:
        mark = self.game.pass_mark
        passed = mark is not None and self.score >= mark
        return Outcome(self.score, self.frames, passed, bool(self.stepper.terminated))

    def _play(self, network: Network) -> None:
        self.stepper = self.begin()
        stepper = self.stepper
        sensors = self.game.program.rows
        observations = len(stepper.observation)
        values = network.blank_values()
        tape = network.tape
        while not stepper.over:
            choice = respond(self.work, sensors, tape, values, self.rule, observations)
            if choice == NOT_A_NUMBER:
                return
            stepper.step(self.action_of(choice))

    def _catch_up(self) -> None:
        self.stepper.require_numbers()
        self.score = self.stepper.score
        self.frames = self.stepper.frames
        self.over = bool(self.stepper.over)
        # One that draws stays with its episode, whose last frame may still be on show.
        if self.over and self.game.interface.reusable and not self.draws:
            self.maker.idle.append(self.env)


def _action_reader(env: "Env[Any, Any]", rule: Floats) -> Callable[[int], Any]:
    """What gives the environment's own action, once `decide` has returned a choice."""
    space: Any = env.action_space
    if hasattr(space, "n"):
        return range(space.start, space.start + space.n).__getitem__
    action = scaled_action(rule).reshape(space.shape)
    return lambda _: action.astype(space.dtype)
