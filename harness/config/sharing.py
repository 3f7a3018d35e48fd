"""Gives settings to one of several experiments, which need not use them all."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.draft import top_key
from harness.config.experiment import Experiment
from harness.config.functions import gather
from harness.config.idle import idle_settings
from harness.config.loading import load_experiment
from harness.errors import UnusedKeyError

Layer = tuple[Mapping[str, Any], Path]


class Sharer(NamedTuple):
    """An experiment, and the keys that it was given but does not use, each with its refusal."""

    experiment: Experiment
    left_out: Mapping[str, str]  # it could not even hold these
    idle: Mapping[str, str]  # it holds these, to no effect

    def uses(self, key: str) -> bool:
        return not {key, top_key(key)} & {*self.left_out, *self.idle}


def load_sharer(source: str | Path, *layers: Layer) -> Sharer:
    """As `load_experiment`, but without the keys of `layers` that this experiment cannot take."""
    left_out: dict[str, str] = {}
    while True:
        try:
            experiment = load_experiment(source, *layers)
            if any(key.startswith(("fitness.", "combine.")) for each, _ in layers for key in each):
                gather(experiment.functions)  # only a function knows its parameters
        except UnusedKeyError as error:
            fewer = tuple((_without(error.key, settings), folder) for settings, folder in layers)
            if [len(each) for each, _ in fewer] == [len(each) for each, _ in layers]:
                raise
            left_out[error.key] = str(error)
            layers = fewer
        else:
            return Sharer(experiment, left_out, idle_settings(experiment))


def _without(unused: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if unused not in (key, top_key(key))}


def unused_by_all(sharers: Sequence[Sharer]) -> dict[str, str]:
    """The keys that none of those that were given them uses, each with a refusal."""
    refusals = {}
    for sharer in sharers:
        for key, refusal in {**sharer.left_out, **sharer.idle}.items():
            if not any(each.uses(key) and _holds(each.experiment, key) for each in sharers):
                refusals[key] = refusal
    return refusals


def _holds(experiment: Experiment, key: str) -> bool:
    role, _, parameter = key.partition(".")
    if parameter:
        return any(
            each.role == role and parameter in each.parameters for each in experiment.functions
        )
    return key in experiment.given
