"""What the trainer asks of an optimiser."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from harness.core.policy import Policy
from harness.core.results import Ending, Parents

# Takes networks by their keys, and returns the fitness of each in the same order.
Evaluate = Callable[[Mapping[int, Policy]], Sequence[float]]


class OwnPlay(NamedTuple):
    """The games that an optimiser plays by itself, in order to learn from them."""

    mean_score: float  # in this generation
    frames: int  # since the start of the run


class Step(NamedTuple):
    """What an optimiser adds to the record of a generation."""

    species: Mapping[int, int] = {}  # the size of each
    ending: Ending | None = None  # if it cannot go on
    own_play: OwnPlay | None = None
    parents: Parents | None = None  # if it breeds


class Optimiser(Protocol):
    """Proposes networks and hears their fitness, one generation at a time."""

    @property
    def upcoming(self) -> Iterable[int]:
        """The keys of the networks that it will propose next, by which a budget is kept."""

    def step(self, evaluate: Evaluate) -> Step:
        """Calls `evaluate` once and learns from it. A key must always mean the same network."""

    def restart(self) -> None:
        """Forgets what it has learnt. A curriculum asks for this when training is stuck."""

    def state(self) -> dict[str, Any]:
        """All that it needs in order to go on, as JSON data for a checkpoint."""

    def restore(self, state: dict[str, Any]) -> None:
        """Goes on from what `state` returned. It is called on a new optimiser."""
