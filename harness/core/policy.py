"""A policy, and the record from which any policy's episode can be played again."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from harness.core.game import Game
from harness.core.network import Network
from harness.core.tape import Floats
from harness.errors import InputError, abridged

# From sensor values to outputs. One with a memory also has `reset()`. One that reads no sensors
# has `see_episode(episode)`, and is called with what that gives.
Policy = Callable[[Sequence[float]], Sequence[float]]


@runtime_checkable
class Storable(Protocol):
    """A policy that is plain data, so that a checkpoint can hold it."""

    def as_data(self) -> Any: ...


def reset(policy: Policy) -> None:
    """Blanks its memory, or that of the object whose method it is, as in `network.activate`."""
    owner = getattr(policy, "__self__", policy)
    forget = getattr(owner, "reset", None)
    if forget:
        forget()


def checked_policy(policy: Policy, game: Game) -> Policy:
    """A user's policy, made to say so if its outputs do not fit. A network that fits is kept."""
    outputs = game.output_names
    shape = (len(game.sensors), len(outputs))
    if isinstance(policy, Network) and (policy.inputs, policy.outputs) == shape:
        return policy

    def play(values: Sequence[float]) -> list[float]:
        result = policy(values)
        answer = np.ravel(result)
        if len(answer) != len(outputs) or answer.dtype.kind not in "biuf":
            raise InputError(
                f"the policy returned {result!r}; give a number for each output, as a network "
                f"does: {abridged(outputs)}"
            )
        return list(map(float, answer))

    vars(play)["reset"] = lambda: reset(policy)
    vars(play)["see_episode"] = getattr(policy, "see_episode", None)
    return play


class Recorder:
    """Plays a policy through one episode, and keeps its outputs."""

    def __init__(self, policy: Policy, width: int) -> None:
        self.policy = policy
        self.see_episode = getattr(policy, "see_episode", None)
        self.width = width
        self.outputs = array("d")

    def __call__(self, seen: Sequence[float]) -> Sequence[float]:
        outputs = self.policy(seen)
        self.outputs.extend(map(float, outputs[: self.width]))
        return outputs

    def reset(self) -> None:
        reset(self.policy)

    def playback(self) -> "Playback":
        """A policy that makes the same moves again."""
        return Playback(np.array(self.outputs).reshape(-1, self.width))


class Playback:
    """A policy that gives recorded outputs, a row a frame, whatever it sees."""

    def __init__(self, outputs: Floats) -> None:
        self.outputs = outputs
        self.frame = 0

    def __call__(self, _: Sequence[float]) -> Sequence[float]:
        self.frame += 1
        row: list[float] = self.outputs[self.frame - 1].tolist()
        return row

    def reset(self) -> None:
        self.frame = 0
