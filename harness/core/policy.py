"""A policy, and the record from which any policy's episode can be played again."""

from array import array
from collections.abc import Callable, Sequence

import numpy as np

from harness.core.tape import Floats
from harness.errors import InputError, abridged

# From sensor values to outputs. One with a memory also has `reset()`, and one that sees
# pictures instead has their `side`.
Policy = Callable[[Sequence[float]], Sequence[float]]


def reset(policy: Policy) -> None:
    """Blanks its memory, or that of the object whose method it is, as in `network.activate`."""
    owner = getattr(policy, "__self__", policy)
    forget = getattr(owner, "reset", None)
    if forget:
        forget()


def checked_policy(policy: Policy, outputs: Sequence[str]) -> Policy:
    """The same policy, which now says so if it does not return a number for each of `outputs`."""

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
    vars(play)["side"] = getattr(policy, "side", None)
    return play


class Recorder:
    """Plays a policy through one episode, and keeps its outputs."""

    def __init__(self, policy: Policy, width: int) -> None:
        self.policy = policy
        self.side = getattr(policy, "side", None)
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
