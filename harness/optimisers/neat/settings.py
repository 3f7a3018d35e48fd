"""NEAT's settings. The optimiser that they build is in `population.py`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from harness.core.network import Network
from harness.optimisers.neat.breeding import INSTALLED
from harness.optimisers.neat.breeding_092 import OF_0_92
from harness.optimisers.neat.population import Neat, saved_networks
from harness.optimisers.settings import CLASS_KEYS, FITNESS, OptimiserSettings, Setup
from harness.schema import one_of

INSTALLED_VERSION = "2.0"
BREEDINGS = {INSTALLED_VERSION: INSTALLED, "0.92": OF_0_92}


def _version(given: object) -> str:
    """YAML reads a version as a number, and people write 2, 2.0 and 2.0.0 for the same one."""
    return INSTALLED_VERSION if str(given) in ("2", "2.0.0") else str(given)


Version = Annotated[str, BeforeValidator(_version), one_of("version", BREEDINGS)]


class NeatSettings(OptimiserSettings):
    """NEAT takes all its other settings from the INI file."""

    optional_keys = (*OptimiserSettings.optional_keys, *CLASS_KEYS)
    calls_reporters = True
    glossary: ClassVar[Mapping[str, str]] = {
        "Genome": "The genes of one player: the nodes and connections of its network, which turns "
        "what it senses into a move.",
        "Generation": "A set of genomes that all play the same scenarios. The fittest of them are "
        "the parents of the next.",
        "Fitness": FITNESS,
        "Breeding": "A child takes its genes from two parents (crossover), and then some change "
        "at random (mutation). A mutation can add or remove a node or a connection.",
        "Species": "Similar genomes, which NEAT lets compete mainly with each other, so that a new "
        "shape has time to improve.",
    }

    breeding: Version = INSTALLED_VERSION  # the neat-python whose rules breed the genomes

    @property
    def title(self) -> str:
        is_usual = self.breeding == INSTALLED_VERSION
        return "NEAT" if is_usual else f"NEAT (bred as in neat-python {self.breeding})"

    def build(self, setup: Setup) -> Neat:
        if not setup.classes:
            return Neat(setup, BREEDINGS[self.breeding])
        from harness.optimisers.neat.own_classes import OwnClassesNeat

        return OwnClassesNeat(setup)

    def class_problem(self) -> str | None:
        if self.breeding == INSTALLED_VERSION:
            return None
        return (
            f"breeding {self.breeding} has classes of its own, which yours would replace; "
            f"add --set breeding={INSTALLED_VERSION}"
        )

    def as_data(self) -> dict[str, Any]:
        """Only if it was set, so that a run's file can be given to another optimiser too."""
        return self.model_dump(exclude_unset=True)

    def room_for_start(self, pop_size: int) -> int:
        return pop_size

    @classmethod
    def saved_population(cls, state: Mapping[str, Any], like: Network) -> list[Network]:
        return saved_networks(state, like)

    def uses_ini_key(self, key: str, has_start: bool) -> bool:
        return True

    def ini_problem(self, ini: Mapping[str, Any]) -> str | None:
        for key in ("elitism", "min_species_size"):
            if ini[key] > ini["pop_size"]:
                return (
                    f"{key} ({ini[key]}) is above pop_size ({ini['pop_size']}); "
                    f"lower it, for example with --set {key}=2"
                )
        return None

    def usual_ranges(self, pop_size: int) -> dict[str, str]:
        return {
            "elitism": f"1..{max(2, pop_size * 6 // 10)}",
            "survival_threshold": "0.05..0.5",
            "node_add_prob": "0..0.7",
            "conn_add_prob": "0..0.7",
            "conn_delete_prob": "0..0.3",
            "weight_mutate_power": "0.05..2",
            "weight_replace_rate": "0..0.2",
        }
