"""How a game reads a network's outputs, as data from which words and code are written.

The game's own step does the deciding. This describes it to a reader, and to `export`.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from harness.core.game import Game


class Action(NamedTuple):
    """One of the things that a player can choose."""

    value: bool | int  # what an exported function returns for it
    phrase: str  # that can follow "it", such as "flaps"


class Switch(NamedTuple):
    """One output is compared with a threshold."""

    comparison: Literal[">=", "<"]
    threshold: float
    then: Action
    otherwise: Action


class Largest(NamedTuple):
    """Each output stands for an action. The largest wins, and of equals the first."""

    actions: Sequence[Action]


class Amounts(NamedTuple):
    """The outputs, from the first on, give the numbers that make up an action."""

    # Python, with {output}, {abs} and {clamp} in place of those names. One alone is not in a list.
    expressions: str | Sequence[str]
    phrase: str  # that can follow "it"


class Several(NamedTuple):
    """An action is a list of choices. Each is made by the next of the outputs that it needs."""

    parts: Sequence[Switch | Largest]
    phrase: str  # that can follow "it"


Decision = Switch | Largest | Amounts | Several


@runtime_checkable
class HasDecision(Protocol):
    """A game that says how it reads the outputs."""

    def decision(self) -> Decision: ...


def decision_of(game: Game) -> Decision:
    if isinstance(game, HasDecision):
        return game.decision()
    return Amounts(["{output}"] * len(game.output_names), "gives the game its outputs")
