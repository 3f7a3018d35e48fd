"""Refuses a setting that is valid, but would do nothing in this experiment."""

import re

from harness.config.experiment import Experiment
from harness.config.ini_schema import SECTION_OF
from harness.core.game import Scenario
from harness.errors import InputError

# The INI keys that shape a first generation, or end a run.
_STARTING = re.compile(
    "^(pop|num|feed|initial|fitness|no_fit|seed)|_init_|_(value|default|options)$"
)


def refuse_idle_settings(experiment: Experiment) -> None:
    """For new work only: a run that was started with one of these can still go on."""
    plan, scenarios, given = experiment.plan, experiment.scenarios, experiment.given
    size, is_fixed = experiment.neat.get("pop_size", 1), all(each.is_fixed for each in scenarios)
    validates = plan.counterexamples or plan.champion == "validation" or not is_fixed
    idle = {
        "champion: under counterexamples a proof decides": plan.counterexamples and plan.champion,
        "goal: under counterexamples the goal is a proof": plan.counterexamples and experiment.goal,
        "stop_when_passing: under counterexamples a run stops at a proof": (
            plan.counterexamples and plan.stop_when_passing
        ),
        "stop_when_passing: it is above pop_size": (plan.stop_when_passing or 0) > size,
        "validation_draws: nothing is drawn at random": not validates,
        "scenarios: a seed is given where nothing is random": any(map(_idle_seed, scenarios)),
        "goal: a seed is given where nothing is random": any(map(_idle_seed, experiment.goal)),
    }
    if plan.networks and plan.networks < size:
        raise InputError(f"{experiment.name}: networks is below pop_size; raise it")
    if (optimiser := plan.optimiser) in ("random", "cma"):
        unused = {key for key in given if key in SECTION_OF and not _STARTING.search(key)}
        unused |= {"breeding"}.intersection(given)
        if experiment.start and optimiser == "cma":  # its steps are as large as a mutation's
            unused -= {"weight_mutate_power", "bias_mutate_power"}
        elif experiment.start:
            unused.add("from")
        for key in sorted(unused):
            raise InputError(f"{experiment.name}: {key} has no effect on {optimiser}; remove it")
    for problem, found in idle.items():
        if found and any(key in given for key in re.findall(r"^\w+|counterexamples", problem)):
            raise InputError(f"{experiment.name}: {problem}, so it would have no effect; remove it")


def _idle_seed(scenario: Scenario) -> bool:
    return scenario.seed is not None and scenario.model_copy(update={"seed": None}).is_fixed
