"""The settings that `tune` searches, and the experiment that each choice of them gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from harness.config.draft import HERE
from harness.config.experiment import Experiment
from harness.config.idle import self_defeating_settings
from harness.config.ini import ini_key
from harness.config.ini_schema import RANDOM
from harness.config.sharing import Sharer, load_sharer, unused_by_all
from harness.errors import InputError
from harness.files.reading import plain

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"


class Range(NamedTuple):
    low: float
    high: float
    is_whole: bool

    @property
    def is_logarithmic(self) -> bool:
        return 0 < self.low <= self.high / 100


@dataclass(frozen=True)
class Space:
    source: str | Path
    fixed: Mapping[str, object]
    axes: Mapping[str, Range | tuple[object, ...]]  # a range, or choices

    def experiment(self, values: Mapping[str, object]) -> Experiment:
        chosen = self.sharer(values).experiment
        return replace(chosen.planned(seed=None), neat=_loadable(chosen.neat))

    def sharer(self, values: Mapping[str, object]) -> Sharer:
        """A trial need not use every key, as when it chooses another optimiser."""
        sharer = load_sharer(self.source, ({**self.fixed, **values}, HERE))
        problems = self_defeating_settings(sharer.experiment)
        if problems:
            raise InputError(problems[0])
        return sharer


def _loadable(neat: Mapping[str, Any]) -> Mapping[str, Any]:
    """Stock neat-python, which must load tuned.ini, wants each default among its options."""
    for gene in ("activation", "aggregation") if neat else ():
        default, options = neat[f"{gene}_default"], neat[f"{gene}_options"]
        if default not in (*options, *RANDOM):
            if neat[f"{gene}_mutate_rate"]:  # only then do the options matter
                raise InputError(f"{gene}_default is {default}; add it to {gene}_options")
            neat = {**neat, f"{gene}_options": (*options, default)}
    return neat


def read_space(source: str | Path, given: Mapping[str, object]) -> Space:
    """ "low..high" is a range, a list is choices, and one value holds for every trial."""
    listed = {str(key): v if isinstance(v, list) else [v] for key, v in plain(given).items()}
    if any(ini_key(key) == "seed" for key in listed) or not all(listed.values()):
        raise InputError("give each key a value; the runs' seeds are --seeds, not a setting")
    fixed = {key: v[0] for key, v in listed.items() if len(v) == 1 and not _ends(v[0])}
    original = Space(source, fixed, {}).experiment({})
    searched = {key: v for key, v in listed.items() if key not in fixed}
    searched = searched or {key: [v] for key, v in _usual(original).items() if key not in fixed}
    space = Space(source, fixed, {key: _axis(key, v, original) for key, v in searched.items()})
    _check_ends(space)
    return space


def _usual(experiment: Experiment) -> dict[str, str]:
    if experiment.plan.dqn:
        return {
            "dqn.learning_rate": "0.00003..0.003",
            "dqn.gamma": "0.9..0.999",
            "dqn.n_steps": "1..10",
        }
    if not experiment.plan.is_neat:
        return {"pop_size": "6..100", "weight_init_stdev": "0.1..10", "bias_init_stdev": "0.1..10"}
    return {
        "elitism": f"1..{max(2, experiment.neat['pop_size'] * 6 // 10)}",
        "survival_threshold": "0.05..0.5",
        "node_add_prob": "0..0.7",
        "conn_add_prob": "0..0.7",
        "conn_delete_prob": "0..0.3",
        "weight_mutate_power": "0.05..2",
        "weight_replace_rate": "0..0.2",
    }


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
    now = original.identity().get(ini_key(key) or key)
    is_whole = all(each.lstrip("+-").isdigit() for each in ends) and not isinstance(now, float)
    # A function's parameter has no declared type, and its 0..1 is hardly a choice of two.
    return Range(
        low, high, is_whole and not (key.startswith(("fitness.", "combine.")) and high - low == 1)
    )


def _check_ends(space: Space) -> None:
    """Refuses a value that works neither alone nor with the others at one end of theirs.

    It also refuses a key that none of those trials would use.
    """
    ends = {key: _ends_of(axis) for key, axis in space.axes.items()}
    corners = [{key: each[at] for key, each in ends.items()} for at in (0, -1)]
    sharers = [space.sharer({})]
    for key, values in ends.items():
        for value in values:
            sharers += _working(space, [{**rest, key: value} for rest in ({}, *corners)])
    refusals = list(unused_by_all(sharers).values())
    if refusals:
        raise InputError(refusals[0])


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
            _loadable(sharer.experiment.neat)
            sharers.append(sharer)
        except InputError as error:
            errors.append(error)
    if not sharers:
        raise errors[0]
    return sharers
