"""A network's inputs: the sensors that an experiment lists, and the names that they may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.core.formula import Program, compile_formulas, written_out
from harness.schema import Settings, validate

MAX_LABEL = 60


class Labelled(Settings):
    """A sensor's formula, with the name that diagrams give it."""

    formula: str
    label: str = Field(min_length=1)

    @model_validator(mode="after")
    def _label_is_short(self) -> Self:
        if len(self.label) > MAX_LABEL and self.label != self.formula:
            raise ValueError(f"label: give at most {MAX_LABEL} characters")
        return self


def _as_sensors(given: object) -> object:
    """One sensor alone is a list of one. A number is a formula, and a formula its own label."""
    sensors = []
    for sensor in given if isinstance(given, list | tuple) else [given]:
        if type(sensor) not in (str, int, float, dict, Labelled):
            raise ValueError("give a list of names or formulas")
        if isinstance(sensor, dict):
            sensor = validate(Labelled, {"label": sensor.get("formula"), **sensor}, "")
        sensors.append(sensor if isinstance(sensor, Labelled) else str(sensor))
    return sensors


Sensors = Annotated[tuple[str | Labelled, ...], BeforeValidator(_as_sensors)]


@dataclass(frozen=True)
class Inputs:
    """A game's sensors, with all that their formulas can refer to."""

    sensors: Sensors
    quantities: Sequence[str]  # what an episode gives in each frame
    shipped: Mapping[str, str] = field(default_factory=dict)  # the game's own formulas, by name
    constants: Mapping[str, float] = field(default_factory=dict)  # settings of the game
    aliases: Mapping[str, str] = field(default_factory=dict)  # the user's names for quantities
    notes: Mapping[str, str] = field(default_factory=dict)  # what quantities and constants mean

    @property
    def formulas(self) -> list[str]:
        """Each sensor's formula, or its shipped name."""
        return [sensor if isinstance(sensor, str) else sensor.formula for sensor in self.sensors]

    @property
    def labels(self) -> list[str]:
        """Each sensor's name for a reader."""
        labels = [sensor if isinstance(sensor, str) else sensor.label for sensor in self.sensors]
        return [self.aliases.get(label, label) for label in labels]

    @property
    def meanings(self) -> list[str]:
        """Each sensor's formula with the shipped names written out, so that spelling is ignored."""
        names = {key: text for key, text in self.shipped.items() if key not in self.quantities}
        names |= {alias: quantity for quantity, alias in self.aliases.items()}
        return [written_out(formula, names) for formula in self.formulas]

    @property
    def program(self) -> Program:
        """All the sensors, in the form that compiled code runs."""
        names: dict[str, str | float] = {**self.shipped, **self.constants}
        names |= {alias: quantity for quantity, alias in self.aliases.items()}
        return _program(tuple(self.formulas), tuple(self.quantities), tuple(names.items()))


@lru_cache(256)
def _program(
    formulas: Sequence[str], quantities: Sequence[str], names: Sequence[tuple[str, str | float]]
) -> Program:
    return compile_formulas(formulas, quantities, dict(names))
