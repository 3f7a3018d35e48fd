"""Finds the settings that are valid, but would do nothing in this experiment.

An idle key is refused if the user set it, unless another arm of the same study uses it. A
self-defeating value is always refused. Neither keeps a run that has begun from going on.
"""

from harness.config.experiment import Experiment, Plan
from harness.config.layers import Author
from harness.core.game import Scenario
from harness.errors import InputError
from harness.optimisers.genomes import has_time_constants

_USUAL_DRAWS = Plan.model_fields["validation_draws"].default


def refuse_idle_settings(experiment: Experiment) -> None:
    """Raises the first problem of either kind, for a new run on its own."""
    problems = [*self_defeating_settings(experiment), *idle_settings(experiment).values()]
    if problems:
        raise InputError(problems[0])


def idle_settings(experiment: Experiment) -> dict[str, str]:
    """Each key that the user set and this experiment does not use, with the refusal for it."""
    problems = {
        key: f"{key} has no effect on {experiment.plan.optimiser}"
        for key in _unused_by_optimiser(experiment)
    }
    for key, reason in _overruled(experiment).items():
        problems[key] = f"{key}: {reason}, so it would have no effect"
    given = experiment.given
    return {
        key: f"{experiment.name}: {problem}; remove it"
        for key, problem in problems.items()
        if key in given
    }


def self_defeating_settings(experiment: Experiment) -> list[str]:
    """A refusal for each value with which a run could not do what was asked."""
    problems = [
        f"{key}: {reason}, so it would have no effect; remove it"
        for key, reason in _pointless_values(experiment).items()
    ]
    networks = experiment.plan.networks
    starters = len(experiment.start.networks) if experiment.start else 0
    if networks and networks < experiment.pop_size:
        problems.append("networks is below pop_size; raise it")
    elif networks and networks < starters:
        problems.append(f"networks is below the {starters} that it starts from; raise it")
    if has_time_constants(experiment.ini):
        problems.append(
            "the time_constant keys are for a CTRNN, which is not trained here. Remove them for "
            "an ordinary network, or play a CTRNN through harness.Task in your own script"
        )
    too_large = experiment.optimiser.size_problem(experiment.setup())
    if too_large:
        problems.append(too_large)
    return [f"{experiment.name}: {problem}" for problem in problems]


def keys_without_effect(experiment: Experiment) -> list[str]:
    """The keys of its own file that would be refused, were a user to give it that file."""
    keys = list(_overruled_by_others(experiment))
    if _draws_nothing(experiment) and experiment.plan.validation_draws != _USUAL_DRAWS:
        keys.append("validation_draws")
    if _can_never_converge(experiment):
        keys.append("stop_when_passing")
    if "from" in _unused_by_optimiser(experiment):
        keys.append("from")
    return keys


def _unused_by_optimiser(experiment: Experiment) -> list[str]:
    optimiser = experiment.optimiser
    has_start = experiment.start is not None
    ini_keys = sorted(experiment.set_by.keys() & experiment.ini.keys())
    unused = [key for key in ini_keys if not optimiser.uses_ini_key(key, has_start)]
    if has_start and not optimiser.room_for_start(experiment.pop_size):
        unused.append("from")
    return unused


def _overruled(experiment: Experiment) -> dict[str, str]:
    """The keys that the rest of the experiment leaves nothing to do, each with the reason."""
    reasons = _overruled_by_others(experiment)
    # Every run's experiment.yaml has this key, and a user may well start from a copy of one.
    is_in_a_file = experiment.set_by.get("validation_draws") is Author.USERS_FILE
    only_repeats_default = is_in_a_file and experiment.plan.validation_draws == _USUAL_DRAWS
    if _draws_nothing(experiment) and not only_repeats_default:
        reasons["validation_draws"] = "nothing is drawn at random"
    return reasons


def _overruled_by_others(experiment: Experiment) -> dict[str, str]:
    reasons = experiment.game.idle_keys() | _overruled_by_counterexamples(experiment)
    if not experiment.game.passing:
        if experiment.goal:
            reasons["goal"] = "nothing counts as passing in this game"
        if experiment.plan.stop_when_passing:
            reasons["stop_when_passing"] = "nothing counts as passing in this game"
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


def _pointless_values(experiment: Experiment) -> dict[str, str]:
    """The keys that the user's own values leave nothing to do, each with the reason."""
    given = experiment.given
    reasons = {}
    if "counterexamples" in given:
        for key, reason in _overruled_by_counterexamples(experiment).items():
            if experiment.set_by[key] in (Author.SHIPPED, Author.EARLIER_RUN):
                reasons[key] = reason
    if "stop_when_passing" in given and _can_never_converge(experiment):
        reasons["stop_when_passing"] = "it is above pop_size"
    for key, scenarios in (("scenarios", experiment.scenarios), ("goal", experiment.goal)):
        if key in given and any(map(_has_idle_seed, scenarios)):
            reasons[key] = "a seed is given where nothing is random"
    return reasons


def _draws_nothing(experiment: Experiment) -> bool:
    plan = experiment.plan
    return experiment.is_fixed and not plan.counterexamples and plan.champion != "validation"


def _can_never_converge(experiment: Experiment) -> bool:
    return (experiment.plan.stop_when_passing or 0) > experiment.pop_size


def _has_idle_seed(scenario: Scenario) -> bool:
    return scenario.seed is not None and scenario.model_copy(update={"seed": None}).is_fixed
