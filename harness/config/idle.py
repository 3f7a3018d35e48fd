"""Finds the settings that are valid, but would do nothing in this experiment."""

import re

from harness.config.building import size_problem
from harness.config.experiment import Experiment
from harness.config.ini_schema import SECTION_OF
from harness.core.game import Scenario
from harness.errors import InputError
from harness.optimisers.genomes import has_time_constants

# The INI keys that shape a first generation, or end a run.
_STARTING = re.compile(
    "^(pop|num|feed|initial|fitness|no_fit|seed)|_init_|_(value|default|options)$"
)


def refuse_idle_settings(experiment: Experiment) -> None:
    """For new work only: a run that was started with one of these can still go on."""
    problems = [*self_defeating_settings(experiment), *idle_settings(experiment).values()]
    if problems:
        raise InputError(problems[0])


def idle_settings(experiment: Experiment) -> dict[str, str]:
    """Each key that the user gave and this experiment does not use, with the message for it."""
    problems = {}
    for key in sorted(_unused_by_optimiser(experiment)):
        problems[key] = f"{key} has no effect on {experiment.plan.optimiser}"
    for key, reason in _overruled(experiment).items():
        if key in experiment.given:
            problems[key] = f"{key}: {reason}, so it would have no effect"
    return {key: f"{experiment.name}: {problem}; remove it" for key, problem in problems.items()}


def self_defeating_settings(experiment: Experiment) -> list[str]:
    """Messages for values that a new run is refused, whether or not it is one arm of several."""
    plan = experiment.plan
    size = experiment.neat.get("pop_size", 1)
    reasons: dict[str, str] = {}
    if "counterexamples" in experiment.given:
        reasons |= _overruled_by_counterexamples(experiment)
        reasons = {key: reasons[key] for key in reasons if key not in experiment.given}
    if "stop_when_passing" in experiment.given and (plan.stop_when_passing or 0) > size:
        reasons["stop_when_passing"] = "it is above pop_size"
    for key, scenarios in (("scenarios", experiment.scenarios), ("goal", experiment.goal)):
        if key in experiment.given and any(map(_has_idle_seed, scenarios)):
            reasons[key] = "a seed is given where nothing is random"
    problems = [
        f"{key}: {reason}, so it would have no effect; remove it" for key, reason in reasons.items()
    ]
    starters = len(experiment.start.networks) if experiment.start else 0
    if plan.networks and plan.networks < size:
        problems.append("networks is below pop_size; raise it")
    elif plan.networks and plan.networks < starters:
        problems.append(f"networks is below the {starters} that it starts from; raise it")
    if has_time_constants(experiment.neat):
        problems.append(
            "the time_constant keys are for a CTRNN, which is not trained here. Remove them for "
            "an ordinary network, or play a CTRNN through harness.Task in your own script"
        )
    problems += filter(None, [size_problem(experiment)])
    return [f"{experiment.name}: {problem}" for problem in problems]


def _unused_by_optimiser(experiment: Experiment) -> set[str]:
    optimiser = experiment.plan.optimiser
    if optimiser not in ("random", "cma"):
        return set()
    unused = {key for key in experiment.given if key in SECTION_OF and not _STARTING.search(key)}
    if "breeding" in experiment.given:
        unused.add("breeding")
    if experiment.start and optimiser == "cma":  # its steps are as large as a mutation's
        unused -= {"weight_mutate_power", "bias_mutate_power"}
    elif experiment.start:
        unused.add("from")
    return unused


def _overruled(experiment: Experiment) -> dict[str, str]:
    """The keys that the rest of the experiment leaves nothing to do, each with the reason."""
    plan = experiment.plan
    reasons = _overruled_by_counterexamples(experiment)
    is_fixed = all(each.is_fixed for each in experiment.scenarios)
    if is_fixed and not plan.counterexamples and plan.champion != "validation":
        reasons["validation_draws"] = "nothing is drawn at random"
    return reasons


def _overruled_by_counterexamples(experiment: Experiment) -> dict[str, str]:
    plan = experiment.plan
    reasons: dict[str, str] = {}
    if not plan.counterexamples:
        return reasons
    if plan.champion:
        reasons["champion"] = "under counterexamples a proof decides"
    if experiment.goal:
        reasons["goal"] = "under counterexamples the goal is a proof"
    if plan.stop_when_passing:
        reasons["stop_when_passing"] = "under counterexamples a run stops at a proof"
    return reasons


def _has_idle_seed(scenario: Scenario) -> bool:
    return scenario.seed is not None and scenario.model_copy(update={"seed": None}).is_fixed
