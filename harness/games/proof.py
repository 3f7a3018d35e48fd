"""What a game's prover reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from harness.networks.tape import Floats


class HeatMap(NamedTuple):
    shares: Floats  # rows and columns both count from `first`
    first: int
    row_label: str
    column_label: str


class Odds(Protocol):
    """A mortal player's chances. Each takes time, so it is computed when it is asked for."""

    def death_chance(self) -> float: ...
    def expected_score(self) -> float | None: ...
    def chance_of_reaching(self, score: int) -> float: ...
    def heat_map(self) -> HeatMap: ...


@dataclass(frozen=True)
class Proof:
    assumptions: Mapping[str, Any]
    states: int
    killer: list[int] | None = None  # a shortest fatal sequence
    odds: Odds | None = None

    @property
    def verdict(self) -> str:
        return "immortal" if self.killer is None else "mortal"

    @property
    def death_chance(self) -> float:
        return self.odds.death_chance() if self.odds else 0.0

    @cached_property
    def expected_score(self) -> float | None:
        """None where it is infinite, which it is unless death is certain."""
        return self.odds.expected_score() if self.odds else None

    @cached_property
    def chance_of_10000(self) -> float:
        return self.odds.chance_of_reaching(10_000) if self.odds else 1.0

    @cached_property
    def heat_map(self) -> HeatMap | None:
        return self.odds.heat_map() if self.odds else None

    def as_data(self) -> dict[str, Any]:
        names = ("verdict", "killer", "expected_score", "death_chance", "chance_of_10000", "states")
        return {**{name: getattr(self, name) for name in names}, **self.assumptions}
