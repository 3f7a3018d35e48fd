"""The settings that `tune` searches, and the experiment that each choice of them gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from harness.config.experiment import Experiment
from harness.config.identity import identity
from harness.config.idle import self_defeating_settings
from harness.config.ini import ini_key
from harness.config.ini_schema import RANDOM
from harness.config.layers import FUNCTION_KEYS, Layer, top_key
from harness.config.loading import ExperimentName
from harness.config.sharing import Sharer, load_sharer, unused_by_all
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
        chosen = self.sharer(values).experiment
        return replace(chosen.planned(seed=None), ini=_loadable(chosen.ini))

    def sharer(self, values: Mapping[str, object]) -> Sharer:
        """A trial need not use every key, as when it chooses another optimiser."""
        sharer = load_sharer(self.source, Layer({**self.fixed, **values}))
        problems = self_defeating_settings(sharer.experiment)
        if problems:
            raise InputError(problems[0])
        return sharer

    @cached_property
    def extremes(self) -> list[Sharer]:
        """The original, and trials with each key at each of its ends.

        It refuses a value that works neither alone nor with the others at one end of theirs.
        """
        ends = {key: _ends_of(axis) for key, axis in self.axes.items()}
        corners = [{key: values[at] for key, values in ends.items()} for at in (0, -1)]
        sharers = [self.sharer({})]
        for key, values in ends.items():
            for value in values:
                sharers += _working(self, [{**rest, key: value} for rest in ({}, *corners)])
        return sharers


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
    refusals = list(unused_by_all(space.extremes).values())  # keys that no trial would use
    if refusals:
        raise InputError(refusals[0])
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
    is_whole = all(each.lstrip("+-").isdigit() for each in ends) and not isinstance(now, float)
    # A function's parameter has no declared type, and its 0..1 is hardly a choice of two.
    is_share = top_key(key) in FUNCTION_KEYS and high - low == 1
    return Range(low, high, is_whole and not is_share)


def _ends_of(axis: Range | tuple[object, ...]) -> list[object]:
    if not isinstance(axis, Range):
        return list(axis)
    return [int(end) if axis.is_whole else end for end in (axis.low, axis.high)]


def _working(space: Space, points: Sequence[Mapping[str, object]]) -> list[Sharer]:
    """Those of the points that are not refused. If all are, it raises the first refusal."""
    sharers = []
    errors = []
    for point in points:
        try:
            sharer = space.sharer(point)
            _loadable(sharer.experiment.ini)
            sharers.append(sharer)
        except InputError as error:
            errors.append(error)
    if not sharers:
        raise errors[0]
    return sharers
