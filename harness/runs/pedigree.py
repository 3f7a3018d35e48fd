"""The champion's line of descent, and those of the living genomes, which may yet replace it.

A line goes through each child's fitter parent, whose structure neat-python hands down. Lines that
die out are forgotten, so a checkpoint holds few more networks than the longest one has.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from harness.core.history import Generation
from harness.core.network import Network
from harness.core.results import Individual
from harness.errors import DamagedError
from harness.runs.formats import CHECKPOINT, read_checkpoint


@dataclass(eq=False, slots=True)
class Ancestor:
    """One genome in a line of descent."""

    generation: int  # in which it first played
    parent: "Ancestor | None" = field(default=None, repr=False)
    mate_fitness: float | None = None  # its other parent's, if it had two
    fitness: float = 0.0  # in that generation
    network: Network | None = None  # its working parts, once it has bred or been champion

    def line(self) -> Iterator["Ancestor"]:
        """This ancestor, its parent, and so on back."""
        ancestor: Ancestor | None = self
        while ancestor:
            yield ancestor
            ancestor = ancestor.parent


@dataclass
class Pedigree:
    """Follows a run generation by generation. It stays empty if the optimiser does not breed."""

    living: dict[int, Ancestor] = field(default_factory=dict)  # by key; the unborn too
    champion: Ancestor | None = None

    def add(self, generation: Generation) -> None:
        if generation.parents is None:
            return
        number = generation.record.generation
        members = {member.key: member for member in generation.ranked}
        self.living = {key: self.living.get(key) or Ancestor(number) for key in members}
        for key, ancestor in self.living.items():
            if ancestor.generation == number:
                ancestor.fitness = members[key].fitness
        best = generation.champion
        if best.generation == number:
            chosen = next(member for member in generation.ranked if member.policy is best.policy)
            self.champion = self._with_network(chosen)
        for child, (first, second) in generation.parents.items():
            # In a tie the second is the fitter, as in neat-python.
            mate, fitter = sorted([members[first], members[second]], key=attrgetter("fitness"))
            mate_fitness = None if first == second else self.living[mate.key].fitness
            self.living[child] = Ancestor(number + 1, self._with_network(fitter), mate_fitness)

    def _with_network(self, member: Individual) -> Ancestor:
        ancestor = self.living[member.key]
        ancestor.network = ancestor.network or cast(Network, member.policy).pruned()
        return ancestor

    def state(self) -> dict[str, Any]:
        """The pedigree as JSON data. Ancestors go by their places in a list, parents first."""
        found: dict[Ancestor, None] = {}
        for last in (self.champion, *self.living.values()):
            while last and last not in found:
                found[last] = None
                last = last.parent
        ordered = sorted(found, key=lambda ancestor: ancestor.generation)
        places: dict[Ancestor | None, int] = {
            ancestor: place for place, ancestor in enumerate(ordered)
        }
        return {
            "ancestors": [
                {
                    "generation": ancestor.generation,
                    "parent": places.get(ancestor.parent),
                    "mate_fitness": ancestor.mate_fitness,
                    "fitness": ancestor.fitness,
                    "network": ancestor.network and ancestor.network.as_data(),
                }
                for ancestor in ordered
            ],
            "living": [(key, places[ancestor]) for key, ancestor in self.living.items()],
            "champion": places.get(self.champion),
        }

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "Pedigree":
        """Reads what `state` gave."""
        by_place: dict[int | None, Any] = {None: None}
        for place, saved in enumerate(state["ancestors"]):
            network = saved["network"] and Network.from_data(saved["network"])
            links = {"parent": by_place[saved["parent"]], "network": network}
            by_place[place] = Ancestor(**saved | links)
        living = {key: by_place[place] for key, place in state["living"]}
        return cls(living, by_place[state["champion"]])


def read_descent(folder: Path) -> list[Ancestor]:
    """The line of a run's champion, the oldest first. It is empty if none was recorded."""
    checkpoint = read_checkpoint(folder)
    try:
        champion = checkpoint and Pedigree.restored(checkpoint.pedigree).champion
    except (LookupError, TypeError, ValueError):
        raise DamagedError(f"{folder / CHECKPOINT.name} is damaged") from None
    return [*champion.line()][::-1] if champion else []
