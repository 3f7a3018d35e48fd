"""What a game's prover reports."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from harness.core.tape import Floats
from harness.errors import InputError

Progress = Callable[[int, int], None]  # so many done, of so many known


class NoProofError(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"prove does not apply: {reason}. 'evaluate' samples instead")


class HeatMap(NamedTuple):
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


@dataclass(frozen=True)
class Proof:
    """A verdict. The odds of a mortal bird are worked out when they are first read."""

    assumptions: Mapping[str, object]
    states: int
    killer: list[int] | None = None  # a shortest fatal sequence
    odds: Odds | None = None
    heat_map_file: Path | None = None

    @property
    def verdict(self) -> str:
        return "immortal" if self.killer is None else "mortal"

    @property
    def death_chance(self) -> float:
        return self.odds.death_chance if self.odds else 0.0

    @property
    def expected_score(self) -> float | None:
        """None where it is infinite, which it is unless death is certain."""
        score = self.odds.expected_score if self.odds else math.inf
        return None if score == math.inf else score

    @cached_property
    def chance_of_10000(self) -> float:
        return self.odds.chance_of_reaching(10_000) if self.odds else 1.0

    @cached_property
    def heat_map(self) -> HeatMap | None:
        """None unless some pipe after the first can kill."""
        found = self.odds.heat_map() if self.odds else None
        return found if found and (found.shares > 0).any() else None

    def as_data(self) -> dict[str, object]:
        names = ("verdict", "killer", "expected_score", "death_chance", "chance_of_10000", "states")
        values = {name: getattr(self, name) for name in names}
        unknown = [name for name, value in values.items() if value != value]
        return {**values, **dict.fromkeys(unknown), "unknown": unknown, **self.assumptions}
