"""Every key of a neat-python INI file, with its range.

neat-python accepts a probability of 7 and ignores a misspelt key, so we check first. Defaults are
those of neat-python 0.92, which most published files were written for.
"""

import math
from typing import Annotated, Any, Self

from neat.genome import DefaultGenomeConfig
from neat.math_util import stat_functions
from pydantic import BeforeValidator, Field, create_model, field_validator, model_validator

from harness.core.game import Seed
from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.errors import NEAT_VERSION, unknown
from harness.optimisers.settings import CLASS_KEYS
from harness.schema import Settings, one_of

MAX_POPULATION = 100_000
MAX_HIDDEN = 1_000
MAX_GENES = 10_000_000

Chance = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=0)]
_words = BeforeValidator(lambda value: _as_words(value) if isinstance(value, str) else value)
RANDOM = ("random", "none")
_YES_NO = ("true", "false", "yes", "no", "on", "off", "1", "0")
_FULL_NAMES = {
    "full": "full_nodirect",
    "partial": "partial_nodirect",
    "fs_neat": "fs_neat_nohidden",
}
_FLOAT_GENES = ("weight", "bias", "response", "time_constant")


def _as_words(text: str) -> list[str]:
    if any(mark in text for mark in "[](){}\"'"):
        raise ValueError(
            f"write {text} without brackets, quotes or commas: neat-python's lists are names "
            "with spaces between"
        )
    return text.replace(",", " ").split()


def _seed_or_none(given: object) -> object:
    return None if given == "none" else given


class NeatSection(Settings):
    pop_size: int = Field(ge=2, le=MAX_POPULATION)
    fitness_criterion: Annotated[str, one_of("criterion", ("max", "mean", "min"))]
    fitness_threshold: float = Field(allow_inf_nan=True)
    no_fitness_termination: bool = False
    reset_on_extinction: bool
    seed: Annotated[Seed | None, BeforeValidator(_seed_or_none)] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.fitness_criterion == "min":
            raise ValueError(
                "fitness_criterion: min would not minimise, because neat-python always breeds "
                "from the highest fitness; use max or mean, and negate a cost in its function"
            )
        if math.isnan(self.fitness_threshold):
            raise ValueError("fitness_threshold: give a number")
        return self


class _Structure(Settings):
    """The genome's keys that are not the same few for each kind of gene."""

    num_inputs: int = Field(ge=1)
    num_outputs: int = Field(ge=1)
    num_hidden: int = Field(ge=0, le=MAX_HIDDEN)
    feed_forward: bool
    initial_connection: str = "unconnected"
    conn_add_prob: Chance
    conn_delete_prob: Chance
    node_add_prob: Chance
    node_delete_prob: Chance
    single_structural_mutation: bool = False
    structural_mutation_surer: Annotated[str, one_of("value", (*_YES_NO, "default"))] = "default"
    enabled_default: Annotated[str, one_of("value", (*_YES_NO, "random", "none"))]
    enabled_mutate_rate: Chance
    enabled_rate_to_true_add: float = Field(0.0, ge=-1, le=1)
    enabled_rate_to_false_add: float = Field(0.0, ge=-1, le=1)
    compatibility_disjoint_coefficient: Size
    compatibility_weight_coefficient: Size

    @field_validator("initial_connection")
    @classmethod
    def _check_connection(cls, value: str) -> str:
        kind, *rest = value.split() or [""]
        if kind not in DefaultGenomeConfig.allowed_connectivity:
            raise ValueError(unknown("value", kind, DefaultGenomeConfig.allowed_connectivity))
        # The short names mean the same, but print a warning for every genome.
        kind = _FULL_NAMES.get(kind, kind)
        if not kind.startswith("partial"):
            if rest:
                raise ValueError(f"{kind} takes no fraction; remove it")
            return kind
        if len(rest) != 1 or not 0 <= float(rest[0]) <= 1:
            raise ValueError(f"give a fraction from 0 to 1, as in '{kind} 0.5'")
        return f"{kind} {float(rest[0])}"

    @model_validator(mode="before")
    @classmethod
    def _fill_in_options(cls, data: dict[str, str]) -> dict[str, str]:
        for gene, usual in (("activation", "sigmoid"), ("aggregation", "sum")):
            default = data.get(f"{gene}_default", "random")
            if len(_as_words(default)) > 1:
                raise ValueError(f"{gene}_default takes one name; list several in {gene}_options")
            if f"{gene}_options" not in data:
                data = {**data, f"{gene}_options": usual if default in RANDOM else default}
        return data

    @model_validator(mode="after")
    def _check_genes(self) -> Self:
        values = dict(self)
        for gene in _FLOAT_GENES:
            if values[f"{gene}_min_value"] > values[f"{gene}_max_value"]:
                raise ValueError(f"{gene}_min_value is above {gene}_max_value; swap them")
        return self


def _float_gene(gene: str) -> dict[str, Any]:
    """The fields for a gene that is a number, such as `weight`."""
    # Only the time constant, which neat-python 2.0 added, may be left out. These are its defaults.
    kinds = {
        "init_mean": (float, 1.0),
        "init_stdev": (Size, 0.0),
        "min_value": (float, 0.01),
        "max_value": (float, 10.0),
        "mutate_rate": (Chance, 0.0),
        "mutate_power": (Size, 0.0),
        "replace_rate": (Chance, 0.0),
    }
    fields: dict[str, Any] = {
        f"{gene}_{key}": (kind, default if gene == "time_constant" else ...)
        for key, (kind, default) in kinds.items()
    }
    distribution = Annotated[
        str, one_of("distribution", ("gaussian", "gauss", "normal", "uniform"))
    ]
    return {**fields, f"{gene}_init_type": (distribution, "gaussian")}


def _named_gene(gene: str, names: tuple[str, ...]) -> dict[str, Any]:
    """The fields for a gene that is one of some names, such as `activation`."""
    options = Annotated[tuple[Annotated[str, one_of(gene, names)], ...], _words]
    return {
        f"{gene}_default": (Annotated[str, one_of(gene, (*names, *RANDOM))], "random"),
        f"{gene}_options": (options, Field(min_length=1)),
        f"{gene}_mutate_rate": (Chance, ...),
    }


GenomeSection = create_model(
    "GenomeSection",
    __base__=_Structure,
    **_named_gene("activation", ACTIVATIONS),
    **_named_gene("aggregation", AGGREGATIONS),
    **{key: field for gene in _FLOAT_GENES for key, field in _float_gene(gene).items()},
)


class SpeciesSection(Settings):
    compatibility_threshold: float = Field(gt=0)


class StagnationSection(Settings):
    species_fitness_func: Annotated[str, one_of("function", stat_functions)] = "mean"
    max_stagnation: int = Field(15, ge=1)
    species_elitism: Count = 0


class ReproductionSection(Settings):
    elitism: Count = 0
    survival_threshold: Chance = 0.2
    min_species_size: int = Field(2, ge=1)


SECTIONS: dict[str, type[Settings]] = {
    "NEAT": NeatSection,
    "DefaultGenome": GenomeSection,
    "DefaultSpeciesSet": SpeciesSection,
    "DefaultStagnation": StagnationSection,
    "DefaultReproduction": ReproductionSection,
}
# The key by which an experiment names a subclass, with the section that is named after its base.
CLASS_SECTIONS = {key: "Default" + key.title().replace("_", "") for key in CLASS_KEYS}
SECTION_OF = {key: name for name, section in SECTIONS.items() for key in section.model_fields}

_OF_2_1 = (
    "compatibility_enable_penalty",
    "compatibility_excess_coefficient",
    "compatibility_include_node_genes",
    "fitness_sharing",
    "interspecies_crossover_prob",
    "spawn_method",
    "target_num_species",
    "threshold_adjust_rate",
    "threshold_max",
    "threshold_min",
)
_FOR_2_1 = f"is a key of neat-python 2.1, but this runs {NEAT_VERSION}; remove it"
_FOR_A_SCRIPT = "is not a key of neat-python's; remove it, and use --set generations=N"
# Keys that are not misspelt, and what to say of each.
FOREIGN_KEYS = {
    **dict.fromkeys(_OF_2_1, _FOR_2_1),
    **dict.fromkeys(("generations", "max_generations", "num_generations"), _FOR_A_SCRIPT),
}
