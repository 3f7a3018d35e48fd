"""Keys that are valid, but have no effect in an experiment.

One that was typed with `--set` is refused, and one in the user's file gets a note. Where several
experiments share their settings, as a study's arms do, it is enough that one of them uses a key.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

from harness.config.experiment import Experiment, Plan
from harness.config.layers import Author, top_key
from harness.config.recording import identity


@runtime_checkable
class HasUnusedKeys(Protocol):
    """A game in which some keys can leave others nothing to do."""

    def unused_keys(self) -> dict[str, str]:
        """Those keys, each with the reason."""


def unused_keys(experiment: Experiment) -> dict[str, str]:
    """Every key that has no effect, whoever set it, with the reason."""
    game = experiment.game
    plan = experiment.plan
    optimiser = experiment.optimiser
    has_start = experiment.start is not None
    reasons = {key: left_out.reason for key, left_out in experiment.left_out.items()}

    for key in experiment.ini:
        if not optimiser.uses_ini_key(key, has_start):
            reasons[key] = f"{plan.optimiser} does not use it"
    if has_start and not experiment.origin:
        reasons["from"] = f"{plan.optimiser} does not use it"
    if isinstance(game, HasUnusedKeys):
        reasons |= game.unused_keys()

    if plan.counterexamples:
        reasons["champion"] = "under counterexamples a proof decides"
        reasons["goal"] = "under counterexamples the goal is a proof"
        reasons["stop_when_passing"] = "under counterexamples a run stops at a proof"
    elif experiment.is_fixed and plan.champion != "validation":
        reasons["validation_draws"] = "nothing is drawn at random"
    if not game.passing:
        reasons["goal"] = "nothing counts as passing in this game"
        reasons["stop_when_passing"] = "nothing counts as passing in this game"
    if (plan.stop_when_passing or 0) > experiment.pop_size:
        reasons["stop_when_passing"] = "it is above pop_size"

    for key, scenarios in (("scenarios", experiment.scenarios), ("goal", experiment.goal)):
        for index, scenario in enumerate(scenarios):
            if scenario.seed is not None and scenario.model_copy(update={"seed": None}).is_fixed:
                reasons[f"{key}.{index}.seed"] = "nothing in that scenario is random"
    return reasons


def no_effect(key: str, reason: str) -> str:
    return f"{key} has no effect, as {reason}"


def refusal(key: str, reason: str) -> str:
    return f"{no_effect(key, reason)}; remove it"


def refusals(experiments: Sequence[Experiment], has_begun: bool = False) -> list[str]:
    """One for each key that was typed, and that none of these experiments uses.

    Work that `has_begun` may go on with the keys that it holds, since its folder checks those.
    """
    found = []
    for experiment, key, reason in _set_in_vain(experiments):
        left_out = experiment.left_out.get(key)
        if left_out and left_out.mistake:
            found.append(left_out.mistake)
        elif experiment.set_by[top_key(key)] is Author.OPTIONS and (left_out or not has_begun):
            found.append(f"{experiment.name}: {refusal(key, reason)}")
    return found


def with_notes(experiments: Sequence[Experiment]) -> list[Experiment]:
    """The same experiments, with a note on each key of the user's that none of them uses."""
    notes: dict[str, str] = {}
    for experiment, key, reason in _set_in_vain(experiments):
        if top_key(key) in experiment.given and not _is_only_written_out(experiment, key):
            notes.setdefault(key, f"{no_effect(key, reason)}.")
    return [
        replace(experiment, notes=[*experiment.notes, *notes.values()])
        for experiment in experiments
    ]


def unused_by_all(experiments: Sequence[Experiment]) -> set[str]:
    """The keys that are set for some of these experiments, and have an effect in none."""
    return {key for _, key, _ in _set_in_vain(experiments)}


def _set_in_vain(experiments: Sequence[Experiment]) -> Iterator[tuple[Experiment, str, str]]:
    """For each key that none of them uses: an experiment that has it, the key and the reason."""
    unused = [(experiment, unused_keys(experiment)) for experiment in experiments]
    for experiment, reasons in unused:
        for key, reason in reasons.items():
            if not (key in experiment.left_out or _is_set(experiment, key)):
                continue
            if not any(key not in theirs and _is_set(other, key) for other, theirs in unused):
                yield experiment, key, reason


def _is_set(experiment: Experiment, key: str) -> bool:
    if "." in key:
        return key in identity(experiment)
    return experiment.set_by.get(key, Author.FITTING) is not Author.FITTING


def _is_only_written_out(experiment: Experiment, key: str) -> bool:
    """Whether the key is at its default, as a run's own file has many that nobody chose."""
    usual = Plan.defaults() | experiment.game.defaults()
    return key in usual and identity(experiment).get(key) == usual[key]
