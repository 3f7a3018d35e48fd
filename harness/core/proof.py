"""What a game's prover offers, and what it reports."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from harness.core.game import Game, Scenario
from harness.core.policy import Policy
from harness.core.tape import Floats
from harness.errors import InputError

Progress = Callable[[int, int], None]  # so many done, of so many known


class NoProofError(InputError):
    """The method does not cover this game or this policy."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"prove does not apply: {reason}. 'evaluate' samples instead")
        self.reason = reason


class HeatMap(NamedTuple):
    """For each pair of obstacles in a row, the share of the player's states that it kills."""

    shares: Floats  # rows and columns both count from `first`
    first: int
    row_label: str
    column_label: str


class Odds(Protocol):
    """A mortal player's chances, computed when asked for. NaN is one that cannot be computed."""

    @property
    def death_chance(self) -> float: ...
    @property
    def expected_score(self) -> float: ...
    def chance_of_reaching(self, score: int) -> float: ...
    def heat_map(self) -> HeatMap: ...


class Defeat(NamedTuple):
    """A proof's killer in its game's own keys and words."""

    scenario: Mapping[str, object]  # the keys that make a scenario of it
    options: Sequence[str]  # those with which `watch` plays it, on the command line
    phrase: str  # for a table
    sentence: str


@dataclass(frozen=True)
class Proof:
    """A verdict. The odds of a mortal bird are worked out when they are first read."""

    assumptions: Mapping[str, object]
    states: int
    killer: list[int] | None = None  # a shortest fatal sequence
    defeat: Defeat | None = field(default=None, repr=False)
    odds: Odds | None = field(default=None, repr=False)
    heat_map_file: Path | None = None
    conditions: str = field(default="", repr=False)  # the assumptions, in words

    @property
    def verdict(self) -> str:
        """Either "immortal" or "mortal"."""
        return "immortal" if self.killer is None else "mortal"

    @property
    def death_chance(self) -> float:
        """The chance of ever dying, on a random course without end."""
        return self.odds.death_chance if self.odds else 0.0

    @property
    def expected_score(self) -> float | None:
        """The mean score on such a course. Unless death is certain, it is infinite and None."""
        score = self.odds.expected_score if self.odds else math.inf
        return None if score == math.inf else score

    @cached_property
    def chance_of_10000(self) -> float:
        """The chance of scoring at least 10,000."""
        return self.odds.chance_of_reaching(10_000) if self.odds else 1.0

    @cached_property
    def heat_map(self) -> HeatMap | None:
        """Which pairs of pipes are deadly. It is None unless a pipe after the first can kill."""
        found = self.odds.heat_map() if self.odds else None
        return found if found and (found.shares > 0).any() else None

    def as_data(self) -> dict[str, object]:
        """As `--json` prints it. A number that cannot be computed is None, and is `unknown`."""
        odds = {
            "expected_score": self.expected_score,
            "death_chance": self.death_chance,
            "chance_of_10000": self.chance_of_10000,
        }
        unknown = [name for name, value in odds.items() if value and math.isnan(value)]
        return {
            "verdict": self.verdict,
            "killer": self.killer,
            **odds,
            **dict.fromkeys(unknown),
            "states": self.states,
            "unknown": unknown,
            **self.assumptions,
        }


@runtime_checkable
class Provable(Protocol):
    """A game with so few states that all can be searched. It gives `prove`."""

    def prove(self, policy: Policy, progress: Progress | None = None) -> Proof:
        """Settles whether any scenario at all defeats the policy."""

    def counterexample(self, policy: Policy, choice: int) -> Scenario | None:
        """A scenario that the policy fails, picked by `choice`. None proves that there is none."""


def provable(game: Game) -> Provable:
    """The same game, if it can be searched. If not, it raises `NoProofError`."""
    if not isinstance(game, Provable):
        raise NoProofError(f"{game.title} has no finite set of states to search")
    return game
