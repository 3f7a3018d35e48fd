"""The settings that `tune` searches, and the experiment that each choice of them gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from harness.config.experiment import Experiment
from harness.config.ini import ini_key
from harness.config.ini_schema import RANDOM
from harness.config.layers import FUNCTION_KEYS, Layer, top_key
from harness.config.loading import ExperimentName, conflicts
from harness.config.recording import identity
from harness.config.sharing import load_shared
from harness.config.unused import refusals
from harness.errors import InputError
from harness.files.reading import plain

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"


class Range(NamedTuple):
    """The values of a key that is searched between two ends."""

    low: float
    high: float
    is_whole: bool

    @property
    def is_logarithmic(self) -> bool:
        return 0 < self.low <= self.high / 100


@dataclass(frozen=True)
class Space:
    """An experiment, the values that all trials share, and the keys that are searched."""

    source: ExperimentName
    fixed: Mapping[str, object]
    axes: Mapping[str, Range | tuple[object, ...]]  # a range, or choices

    def experiment(self, values: Mapping[str, object]) -> Experiment:
        """The experiment of a trial with these values."""
        chosen = self.loaded(values)
        return replace(chosen.planned(seed=None), ini=_loadable(chosen.ini))

    def loaded(self, values: Mapping[str, object]) -> Experiment:
        """A trial need not use every key, as when it chooses another optimiser."""
        experiment = load_shared(self.source, Layer({**self.fixed, **values}))
        problems = conflicts(experiment)
        if problems:
            raise InputError(problems[0])
        return experiment

    @cached_property
    def extremes(self) -> list[Experiment]:
        """The original, and trials with each key at each of its ends.

        It refuses a value that works neither alone nor with the others at one end of theirs.
        """
        ends = {key: _ends_of(axis) for key, axis in self.axes.items()}
        corners = [{key: values[at] for key, values in ends.items()} for at in (0, -1)]
        experiments = [self.loaded({})]
        for key, values in ends.items():
            for value in values:
                experiments += _working(self, [{**rest, key: value} for rest in ({}, *corners)])
        return experiments


def _loadable(ini: Mapping[str, Any]) -> Mapping[str, Any]:
    """Stock neat-python, which must load tuned.ini, wants each default among its options."""
    for gene in ("activation", "aggregation") if ini else ():
        default = ini[f"{gene}_default"]
        options = ini[f"{gene}_options"]
        if default not in (*options, *RANDOM):
            if ini[f"{gene}_mutate_rate"]:  # only then do the options matter
                raise InputError(f"{gene}_default is {default}; add it to {gene}_options")
            ini = {**ini, f"{gene}_options": (*options, default)}
    return ini


def read_space(source: ExperimentName, given: Mapping[str, object]) -> Space:
    """Reads `--set`: "low..high" is a range, a list is choices, and one value holds throughout."""
    fixed = {}
    searched = {}
    for key, value in plain(given).items():
        values = value if isinstance(value, list) else [value]
        if ini_key(key) == "seed" or not values:
            raise InputError("give each key a value; the runs' seeds are --seeds, not a setting")
        if len(values) == 1 and not _ends(values[0]):
            [fixed[key]] = values
        else:
            searched[key] = values
    original = Space(source, fixed, {}).experiment({})
    if not searched:
        usual = original.optimiser.usual_ranges(original.pop_size)
        searched = {key: [ends] for key, ends in usual.items() if key not in fixed}
    axes = {key: _axis(key, values, original) for key, values in searched.items()}
    space = Space(source, fixed, axes)
    problems = refusals(space.extremes)  # keys that no trial would use
    if problems:
        raise InputError(problems[0])
    return space


def _ends(value: object) -> tuple[str, ...] | None:
    found = re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}", value) if isinstance(value, str) else None
    return found.groups() if found else None


def _axis(key: str, values: list[object], original: Experiment) -> Range | tuple[object, ...]:
    ends = _ends(values[0])
    if not ends or len(values) > 1:
        return tuple(values)
    low, high = map(float, ends)
    if low >= high:
        raise InputError(f"--set {key}={values[0]}: give the lower end first")
    now = identity(original).get(ini_key(key) or key)
    is_whole = all(end.lstrip("+-").isdigit() for end in ends) and not isinstance(now, float)
    # A function's parameter has no declared type, and its 0..1 is hardly a choice of two.
    is_share = top_key(key) in FUNCTION_KEYS and high - low == 1
    return Range(low, high, is_whole and not is_share)


def _ends_of(axis: Range | tuple[object, ...]) -> list[object]:
    if not isinstance(axis, Range):
        return list(axis)
    return [int(end) if axis.is_whole else end for end in (axis.low, axis.high)]


def _working(space: Space, points: Sequence[Mapping[str, object]]) -> list[Experiment]:
    """Those of the points that are not refused. If all are, it raises the first refusal."""
    experiments = []
    errors = []
    for point in points:
        try:
            experiment = space.loaded(point)
            _loadable(experiment.ini)
            experiments.append(experiment)
        except InputError as error:
            errors.append(error)
    if not experiments:
        raise errors[0]
    return experiments
