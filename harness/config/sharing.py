"""Gives settings to one of several experiments, which need not use them all."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from harness.config.experiment import Experiment, LeftOut
from harness.config.functions import Function
from harness.config.layers import FUNCTION_KEYS, Layer, top_key
from harness.config.loading import ExperimentName, load_experiment
from harness.config.unused import unused_keys
from harness.errors import UnknownParameterError


def load_shared(name: ExperimentName, *options: Layer) -> Experiment:
    """As `load_experiment`, but it leaves out any parameter that its function does not take."""
    left_out: dict[str, LeftOut] = {}
    while True:
        experiment = load_experiment(name, *options)
        given = {key: value for layer in options for key, value in layer.values.items()}
        try:
            if any("." in key and top_key(key) in FUNCTION_KEYS for key in given):
                experiment.with_functions(Function.gathered)  # only a function knows its parameters
        except UnknownParameterError as error:
            if error.key not in given:
                raise
            reason = "its function does not take it"
            left_out[error.key] = LeftOut(given[error.key], reason, mistake=str(error))
            options = tuple(_without(error.key, layer) for layer in options)
        else:
            return replace(experiment, left_out={**experiment.left_out, **left_out})


def _without(unused: str, layer: Layer) -> Layer:
    return layer._replace(values={key: layer.values[key] for key in layer.values if key != unused})


def used_settings(experiment: Experiment, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that have an effect in this experiment. Their keys may be dotted."""
    unused = unused_keys(experiment)
    return {key: settings[key] for key in settings if not {key, top_key(key)} & unused.keys()}
