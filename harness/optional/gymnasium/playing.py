"""The requests that play a game. Each is answered in the game's process, in plain data."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from harness.core.formula import Rows
from harness.core.randomness import Randomness, seed_generators
from harness.core.tape import Floats
from harness.optional.gymnasium.deciding import decide, listed_action, respond
from harness.optional.gymnasium.making import Maker
from harness.optional.gymnasium.stepping import Stepper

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


class Moment(NamedTuple):
    """How an episode stands between two steps, or at its end."""

    observation: list[float]
    score: float
    frames: int
    terminated: bool
    over: bool
    info: Any  # the last step's, once it is over


def play_networks(
    maker: Maker, controls: Controls, starts: Sequence[Start], tapes: Sequence[tuple[bytes, int]]
) -> list[list[Moment]]:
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
            episodes.append(_moment(stepper))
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

    def _own_chance(self) -> AbstractContextManager[None]:
        return self.randomness.owned() if self.randomness else nullcontext()


def begin(maker: Maker, key: str, controls: Controls, start: Start) -> Moment:
    """Starts an episode that is played a step at a time, under this key."""
    maker.episodes[key] = SteppedPlay(maker, controls, start, draws=key == SHOWN)
    return _moment(maker.episodes[key].stepper)


def act(maker: Maker, key: str, outputs: Sequence[float]) -> Moment:
    """Plays its next step."""
    episode = maker.episodes[key]
    episode.act(outputs)
    if episode.stepper.over and key != SHOWN:  # whose last frame may still be on show
        del maker.episodes[key]
        if episode.controls.reusable:
            maker.idle.append(episode.env)
    return _moment(episode.stepper)


def _moment(stepper: Stepper) -> Moment:
    info = _plain(stepper.info) if stepper.over else {}
    observation = stepper.observation.tolist()
    return Moment(
        observation, stepper.score, stepper.frames, stepper.terminated, stepper.over, info
    )


def _plain(value: Any) -> Any:
    """A copy that any process can read. An object of the game's own becomes its text."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if type(value) in (list, set):
        return type(value)(map(_plain, value))
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return value.copy()
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    return None if value is None else str(value)


def _action_reader(env: "Env[Any, Any]", rule: Floats) -> Callable[[int], Any]:
    """What gives the environment's own action, once `decide` has returned a choice."""
    space: Any = env.action_space
    if not space.shape and hasattr(space, "n"):  # a Discrete
        return partial(add, int(space.start))
    action = listed_action(rule).reshape(space.shape)
    return lambda _: action.astype(space.dtype)
