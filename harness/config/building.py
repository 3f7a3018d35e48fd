"""From an experiment to the objects that train it."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from harness.config.experiment import Experiment
from harness.config.functions import Function, gather, homes_of, is_shipped, load_functions
from harness.config.ini import neat_config
from harness.core import selection
from harness.core.curriculum import CounterexampleCurriculum, Curriculum
from harness.core.extras import HasEnvironment, provable
from harness.core.holdout import Holdout, validation_draws
from harness.core.network import Network
from harness.core.seeds import Stream
from harness.core.settling import Settled
from harness.core.task import Task, worst
from harness.core.trainer import Optimiser, Trainer
from harness.errors import InputError, import_extra
from harness.optimisers.neat import BREEDINGS, DEFAULT_BREEDING, Neat
from harness.usercode.code import UserCode


def prepared(experiment: Experiment) -> Experiment:
    """With the user's code gathered. Raises now what training would raise only later."""
    game, plan = experiment.game, experiment.plan
    if plan.counterexamples:
        shape = len(game.sensors), len(game.output_names), not experiment.neat["feed_forward"]
        provable(game).counterexample(Network.blank(*shape), 0)
    if plan.optimiser == "cma":
        _optimiser(experiment)
    if plan.dqn:
        import_extra("stable_baselines3", "dqn")
        if not isinstance(game, HasEnvironment):
            raise InputError(f"{game.name} has no Gymnasium environment, which DQN needs")
        game.environment(plan.dqn.side, plan.dqn.rewards).close()
    return replace(experiment, code=gather(experiment.functions))


def user_code(experiment: Experiment) -> UserCode:
    return UserCode(experiment.code, homes_of(experiment.functions), experiment.plan.seed or 0)


def build_task(experiment: Experiment, code: UserCode) -> Task:
    loaded = load_functions(experiment.functions, code)
    fitness = loaded.get("fitness", attrgetter("score"))  # DQN has no fitness function
    combine = worst if experiment.combine == "min" else loaded.get("combine")
    return Task(experiment.game, fitness, experiment.goal, experiment.plan.engine, combine)


def build_trainer(
    experiment: Experiment, code: UserCode, reporters: Sequence[object] = ()
) -> Trainer:
    game, plan, scenarios = experiment.game, experiment.plan, experiment.scenarios
    task, seed = build_task(experiment, code), plan.seed or 0
    code.reads.require_steady()
    draws = validation_draws(scenarios, plan.validation_draws)
    if plan.dqn:
        from harness.optimisers.dqn.optimiser import Dqn

        assert isinstance(game, HasEnvironment)
        dqn = Dqn(game.environment(plan.dqn.side, plan.dqn.rewards), plan.dqn, seed)
        return Trainer(task, dqn, Curriculum(draws, seed), selection.LatestFittest())

    curriculum, rule = Curriculum(scenarios, seed, plan.stop_when_passing), selection.Fittest()
    courses = Holdout(game, {}, plan.validation_draws, Stream.VALIDATION)
    if plan.counterexamples:
        curriculum = CounterexampleCurriculum(scenarios, seed, game, plan.counterexamples)
        rule = selection.ProvedOrBest(courses)
    elif plan.champion == "validation":
        rule = selection.BestOnValidation(courses)
    elif not all(each.is_fixed for each in scenarios):
        rule = selection.FittestOnDraws(task, draws)
    return Trainer(task, _optimiser(experiment, reporters), curriculum, rule, code.training)


def build_settled(experiment: Experiment, trainer: Trainer) -> Settled | None:
    """The test for ending a run early, where that can be shown to change nothing."""
    has_known_fitness = experiment.fitness is not None and is_shipped(str(experiment.fitness))
    has_own_combine = isinstance(experiment.combine, Function)
    # Every other rule for the champion goes with random scenarios, validation or proofs.
    keeps_first_fittest = type(trainer.selection) is selection.Fittest
    has_own_end = experiment.plan.stop_when_passing is not None
    if has_known_fitness and keeps_first_fittest and not has_own_combine and not has_own_end:
        return Settled(trainer.task, experiment.scenarios)
    return None


def size_problem(experiment: Experiment) -> str | None:
    """Why its optimiser would take too much memory, if it would."""
    if experiment.plan.optimiser != "cma":
        return None
    from harness.optimisers.baselines import CmaEs

    optimiser = _optimiser(experiment)
    assert isinstance(optimiser, CmaEs)
    return optimiser.size_problem()


def _optimiser(experiment: Experiment, reporters: Sequence[object] = ()) -> Optimiser:
    config, seed = neat_config(experiment.neat), experiment.plan.seed or 0
    start = experiment.start.networks if experiment.start else []
    if experiment.plan.is_neat:
        breeding = BREEDINGS[experiment.plan.breeding or DEFAULT_BREEDING]
        return Neat(config, seed, reporters, start, breeding)
    from harness.optimisers.baselines import CmaEs, RandomSearch

    if experiment.plan.optimiser == "random":
        return RandomSearch(config, seed)
    return CmaEs(config, seed, start[0] if start else None)
