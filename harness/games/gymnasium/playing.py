"""The requests that play a game. Each is answered in the game's process, in plain data."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from harness.core.formula import Rows
from harness.core.randomness import Randomness, seed_generators
from harness.core.tape import Floats
from harness.games.gymnasium.deciding import decide, respond, scaled_action
from harness.games.gymnasium.making import Maker
from harness.games.gymnasium.stepping import Stepper

if TYPE_CHECKING:
    from gymnasium import Env

SHOWN = "shown"  # the key of the one episode that draws


class Controls(NamedTuple):
    """How a network is joined to the environment."""

    observations: int
    sensors: Rows
    work: Floats  # where the sensors' formulas read the observation, and do their sums
    rule: Floats  # for `decide`
    reusable: bool


class Start(NamedTuple):
    """One episode to play."""

    seed: int
    limit: int


class Progress(NamedTuple):
    """How an episode stands."""

    score: float
    frames: int
    terminated: bool
    over: bool


class Moment(NamedTuple):
    """An episode between two steps."""

    observation: list[float]
    progress: Progress


def play_networks(
    maker: Maker, controls: Controls, starts: Sequence[Start], tapes: Sequence[tuple[bytes, int]]
) -> list[list[Progress]]:
    """Each network's episodes. A network comes as its tape and the number of its values."""
    count, sensors, work, rule, reusable = controls
    observation = work[:count]
    played = []
    for content, slots in tapes:
        tape = np.frombuffer(content).copy()
        episodes = []
        for seed, limit in starts:
            env = maker.take()
            if maker.is_apart:
                seed_generators(seed)
            stepper = Stepper(maker, env, seed, limit, observation)
            choose = partial(respond, work, sensors, tape, np.zeros(slots), rule, count)
            stepper.play(choose, _action_reader(env, rule), until=limit)
            if reusable:
                maker.idle.append(env)
            episodes.append(_progress(stepper))
        played.append(episodes)
    return played


class SteppedPlay:
    """One episode. It has generators of its own, since others may be played between its steps."""

    def __init__(self, maker: Maker, controls: Controls, start: Start, draws: bool) -> None:
        self.env = maker.make(draws=True).env if draws else maker.take()
        self.controls = controls
        self.action_of = _action_reader(self.env, controls.rule)
        self.randomness = Randomness(start.seed) if maker.is_apart else None
        with self._own_chance():
            self.stepper = Stepper(maker, self.env, *start, np.zeros(controls.observations))

    def act(self, outputs: Sequence[float]) -> None:
        choice = decide(self.controls.rule, np.array(outputs, np.float64), 0)
        with self._own_chance():
            self.stepper.step(self.action_of(choice))

    def moment(self) -> Moment:
        return Moment(self.stepper.observation.tolist(), _progress(self.stepper))

    def _own_chance(self) -> AbstractContextManager[None]:
        return self.randomness.owned() if self.randomness else nullcontext()


def begin(maker: Maker, key: str, controls: Controls, start: Start) -> Moment:
    """Starts an episode that is played a step at a time, under this key."""
    maker.episodes[key] = SteppedPlay(maker, controls, start, draws=key == SHOWN)
    return maker.episodes[key].moment()


def act(maker: Maker, key: str, outputs: Sequence[float]) -> Moment:
    """Plays its next step."""
    episode = maker.episodes[key]
    episode.act(outputs)
    if episode.stepper.over and key != SHOWN:  # whose last frame may still be on show
        del maker.episodes[key]
        if episode.controls.reusable:
            maker.idle.append(episode.env)
    return episode.moment()


def _progress(stepper: Stepper) -> Progress:
    return Progress(stepper.score, stepper.frames, stepper.terminated, stepper.over)


def _action_reader(env: "Env[Any, Any]", rule: Floats) -> Callable[[int], Any]:
    """What gives the environment's own action, once `decide` has returned a choice."""
    space: Any = env.action_space
    if hasattr(space, "n"):
        return partial(add, int(space.start))
    action = scaled_action(rule).reshape(space.shape)
    return lambda _: action.astype(space.dtype)
