"""Gives settings to one of several experiments, which need not use them all."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.config.experiment import Experiment
from harness.config.functions import Function
from harness.config.idle import idle_settings
from harness.config.layers import FUNCTION_KEYS, Layer, top_key
from harness.config.loading import ExperimentName, resolve
from harness.errors import UnknownParameterError


class Sharer(NamedTuple):
    """An experiment, and the keys that it was given but does not use, each with its refusal."""

    experiment: Experiment
    left_out: Mapping[str, str]  # it could not even hold these
    idle: Mapping[str, str]  # it holds these, to no effect

    def uses(self, key: str) -> bool:
        """Whether this key, which may be dotted, has an effect here."""
        return not {key, top_key(key)} & {*self.left_out, *self.idle}


def load_sharer(name: ExperimentName, *options: Layer) -> Sharer:
    """As `load_experiment`, but it leaves out the options that this experiment cannot take."""
    left_out: dict[str, str] = {}
    while True:
        experiment = resolve(name, options)
        keys = {key for layer in options for key in layer.values}
        try:
            if any("." in key and top_key(key) in FUNCTION_KEYS for key in keys):
                experiment.with_functions(Function.gathered)  # only a function knows its parameters
        except UnknownParameterError as error:
            if error.key not in keys:
                raise
            left_out[error.key] = str(error)
            options = tuple(_without(error.key, layer) for layer in options)
        else:
            return Sharer(
                experiment, {**experiment.left_out, **left_out}, idle_settings(experiment)
            )


def _without(unused: str, layer: Layer) -> Layer:
    return layer._replace(values={key: layer.values[key] for key in layer.values if key != unused})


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
            each.key == role and parameter in each.parameters for each in experiment.functions
        )
    return key in experiment.given
