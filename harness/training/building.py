"""From an experiment to the objects that train it."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from harness.config.experiment import Experiment
from harness.core.curriculum import CounterexampleCurriculum, Curriculum
from harness.core.extras import provable
from harness.core.holdout import Holdout, validation_draws
from harness.core.network import Network
from harness.core.scoring import Combine, Fitness, PlayAll, Scorer, worst
from harness.core.seeds import Stream
from harness.core.selection import (
    BestOnValidation,
    Fittest,
    FittestOnDraws,
    LatestFittest,
    ProvedOrBest,
    Selection,
    Settled,
)
from harness.core.trainer import Trainer
from harness.training.guards import guarded_combine, guarded_fitness
from harness.usercode.code import UserCode
from harness.usercode.functions import Function, gather, homes_of, load_functions


def prepared(experiment: Experiment) -> Experiment:
    """The experiment with the user's code gathered, which it must be before it is trained.

    This also raises now what training would raise only later.
    """
    game = experiment.game
    if experiment.plan.counterexamples:
        is_recurrent = not experiment.ini["feed_forward"]
        blank = Network.blank(len(game.sensors), len(game.output_names), is_recurrent)
        provable(game).counterexample(blank, 0)
    experiment.optimiser.check(experiment.setup())
    return replace(experiment, code=gather(experiment.functions))


def user_code(experiment: Experiment) -> UserCode:
    """A fresh copy of the user's code, for one run."""
    return UserCode(experiment.code, homes_of(experiment.functions), experiment.seed)


def build_scorer(experiment: Experiment, code: UserCode, play_all: PlayAll | None = None) -> Scorer:
    """Loads the experiment's functions. Without a fitness function, fitness is the score."""
    loaded = load_functions(experiment.functions, code)
    fitness: Fitness = attrgetter("score")
    if experiment.fitness:
        fitness = guarded_fitness(experiment.fitness, loaded["fitness"])
    combine: Combine | None = None
    if isinstance(experiment.combine, Function):
        combine = guarded_combine(experiment.combine, loaded["combine"])
    elif experiment.combine == "min":
        combine = worst
    return Scorer(
        experiment.game, fitness, experiment.goal, experiment.plan.engine, combine, play_all
    )


def build_trainer(
    experiment: Experiment,
    code: UserCode,
    reporters: Sequence[object] = (),
    play_all: PlayAll | None = None,
) -> Trainer:
    """A trainer that has not begun."""
    scorer = build_scorer(experiment, code, play_all)
    code.reads.require_steady()
    optimiser = experiment.optimiser.build(experiment.setup(reporters))
    selection = _selection(experiment, scorer)
    return Trainer(scorer, optimiser, _curriculum(experiment), selection, code.training)


def build_settled(experiment: Experiment, trainer: Trainer) -> Settled | None:
    """The test for ending a run early, where that can be shown to change nothing."""
    has_known_fitness = experiment.fitness is not None and experiment.fitness.is_shipped
    has_own_combine = isinstance(experiment.combine, Function)
    # Every other rule for the champion goes with random scenarios, validation or proofs.
    keeps_first_fittest = isinstance(trainer.selection, Fittest)
    has_own_end = experiment.plan.stop_when_passing is not None
    if has_known_fitness and keeps_first_fittest and not has_own_combine and not has_own_end:
        return Settled(trainer.scorer, experiment.scenarios)
    return None


def _curriculum(experiment: Experiment) -> Curriculum:
    plan = experiment.plan
    scenarios = experiment.scenarios
    seed = experiment.seed
    if experiment.optimiser.learns_by_playing:
        return Curriculum(validation_draws(scenarios, plan.validation_draws), seed)
    if plan.counterexamples:
        return CounterexampleCurriculum(scenarios, seed, experiment.game, plan.counterexamples)
    return Curriculum(scenarios, seed, plan.stop_when_passing)


def _selection(experiment: Experiment, scorer: Scorer) -> Selection:
    plan = experiment.plan
    courses = Holdout(experiment.game, episodes=plan.validation_draws, stream=Stream.VALIDATION)
    if experiment.optimiser.learns_by_playing:
        return LatestFittest()
    if plan.counterexamples:
        return ProvedOrBest(courses)
    if plan.champion == "validation":
        return BestOnValidation(courses)
    if not experiment.is_fixed:
        return FittestOnDraws(scorer, validation_draws(experiment.scenarios, plan.validation_draws))
    return Fittest()
