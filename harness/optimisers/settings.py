"""What an optimiser says about itself, so that nothing else has to know which one it is."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import neat
from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet

from harness.core.game import Game
from harness.core.network import Network
from harness.core.optimiser import Optimiser
from harness.core.policy import Policy
from harness.core.results import Ending, Stop
from harness.errors import InputError
from harness.schema import Settings

CLASS_KEYS = ("genome", "reproduction", "species_set", "stagnation")
FITNESS = "One number for how well a network played."
_PLAYED_ATTRIBUTES = {"bias", "response", "activation", "aggregation", "weight", "enabled"}
OWN_NODES = (
    "A champion holds only neat-python's own kinds of node, so that it plays without your code; "
    "for others, use harness.Task in your own script"
)


class OwnClass(NamedTuple):
    """The user's subclass of one of neat-python's classes, with the config that it has parsed."""

    title: str
    type: type
    config: Any

    def require_usual_genes(self) -> None:
        """Refuses a genome class whose networks a champion could not hold."""
        config = self.config
        usual = (ActivationFunctionSet().functions, AggregationFunctionSet().functions)
        if (config.activation_defs.functions, config.aggregation_defs.functions) != usual:
            raise InputError(f"{self.title} adds an activation or an aggregation. {OWN_NODES}")
        genes = (config.node_gene_type, config.connection_gene_type)
        attributes = {attribute.name for gene in genes for attribute in gene._gene_attributes}
        missing = _PLAYED_ATTRIBUTES - attributes
        if missing:
            raise InputError(f"the genes of {self.title} have no {min(missing)}. {OWN_NODES}")


@dataclass(frozen=True)
class Setup:
    """The parts of an experiment from which an optimiser is built."""

    game: Game
    seed: int
    make_config: Callable[[], neat.Config]
    start: Sequence[Network] = ()  # the networks that `--from` gave
    reporters: Sequence[object] = ()
    classes: Mapping[str, OwnClass] = field(default_factory=dict)  # by the key that names each

    @cached_property
    def config(self) -> neat.Config:
        """The INI file as neat-python reads it. That goes by the disk, so it waits until asked."""
        return self.make_config()


class OptimiserSettings(Settings):
    """One optimiser's settings, and the way to build it.

    A subclass's fields are keys of the experiment file, so their names must not be in use there
    or in the INI. It must write `build`. The other defaults suit an optimiser that takes its first
    networks and its `pop_size` from the INI file, and learns from their fitness.
    """

    # The keys of an experiment that not every optimiser has a use for. The others are refused.
    required_keys: ClassVar[Sequence[str]] = ("fitness", "neat_config")
    optional_keys: ClassVar[Sequence[str]] = (
        "champion",
        "combine",
        "counterexamples",
        "from",
        "goal",
        "networks",
        "stop_when_passing",
    )
    libraries: ClassVar[Sequence[str]] = ()  # whose versions a run records
    calls_reporters: ClassVar[bool] = False  # those of neat-python
    repeats_exactly: ClassVar[bool] = True  # from its seed, so that a run can be replayed
    # If so, it plays by itself, and the scenarios only validate its one network a generation.
    learns_by_playing: ClassVar[bool] = False

    # The words that a reader of its run's page needs, each with its meaning.
    glossary: ClassVar[Mapping[str, str]] = {
        "Generation": "A set of networks that all play the same scenarios.",
        "Fitness": FITNESS,
    }

    @abstractmethod
    def build(self, setup: Setup) -> Optimiser:
        """A new optimiser for one run."""

    @property
    def title(self) -> str:
        """Its name for a reader."""
        return type(self).__name__.removesuffix("Settings")

    def as_data(self) -> dict[str, Any]:
        """Its keys, as a run records them."""
        return self.model_dump(mode="json", exclude_none=True)

    def read_policy(self, data: Any) -> Policy:
        """One of its policies, from what that policy's `as_data` gave."""
        return Network.from_data(data)

    def room_for_start(self, pop_size: int) -> int:
        """How many of the networks that `--from` gives it can start with. With 0 it takes none."""
        return 0

    @classmethod
    def saved_population(cls, state: Mapping[str, Any], like: Network) -> list[Network]:
        """The networks in its `state`, for `--from` its run. With none, the champion serves.

        They have the inputs and outputs of `like`, and are recurrent if that is.
        """
        return []

    def uses_ini_key(self, key: str, has_start: bool) -> bool:
        """Whether this key of the INI file has any effect. A user who sets another is told."""
        return key in _RUN_KEYS or key in _SHAPE_KEYS or key.endswith(_DRAWING_KEYS)

    def ini_problem(self, ini: Mapping[str, Any]) -> str | None:
        """Why it cannot work with these values of the INI file, if it cannot."""
        return None

    def class_problem(self) -> str | None:
        """Why it cannot breed with the user's classes, although its `optional_keys` have them."""
        return None

    def check(self, setup: Setup) -> None:
        """Raises now what building it would raise, so that a study is refused before it starts."""

    def size_problem(self, setup: Setup) -> str | None:
        """Why it would take too much memory, if it would. A run that has begun may still go on."""
        return None

    def usual_ranges(self, pop_size: int) -> dict[str, str]:
        """What `tune` searches if the user names nothing, as `--set` would give it."""
        return {"pop_size": "6..100", "weight_init_stdev": "0.1..10", "bias_init_stdev": "0.1..10"}


def threshold_reached(config: neat.Config) -> Ending:
    """The end of a run whose fitness has reached the INI's `fitness_threshold`."""
    return Ending(
        Stop.THRESHOLD,
        f"the {config.fitness_criterion} fitness reached the INI's "
        f"fitness_threshold of {config.fitness_threshold:g}",
    )


# The keys of an INI file that have nothing to do with breeding.
_RUN_KEYS = ("pop_size", "seed", "fitness_criterion", "fitness_threshold", "no_fitness_termination")
_SHAPE_KEYS = ("num_inputs", "num_hidden", "num_outputs", "feed_forward", "initial_connection")
_DRAWING_KEYS = ("_init_mean", "_init_stdev", "_init_type", "_value", "_default", "_options")
