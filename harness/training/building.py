"""From an experiment to the objects that train it."""

import platform
from collections.abc import Sequence
from operator import attrgetter

from harness.config.experiment import Experiment, HasCode
from harness.config.functions import Function, LoadedFunctions, guarded_combine, guarded_fitness
from harness.core.counterexamples import CounterexampleCurriculum
from harness.core.holdout import Holdout, validation_draws
from harness.core.network import Network
from harness.core.proof import provable
from harness.core.rollouts import Players, Rollouts
from harness.core.scoring import Combine, Fitness, Scorer, worst
from harness.core.seeds import Stream
from harness.core.selection import (
    BestOnValidation,
    Fittest,
    FittestOnDraws,
    LatestFittest,
    ProvedOrBest,
    Selection,
    fittest_and_solver,
    tied_for_first,
)
from harness.core.solving import SolvingByMean
from harness.core.trainer import Curriculum, Trainer
from harness.core.validation import ScoredByMeans
from harness.machine import versions_of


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
    return experiment.with_functions(Function.gathered)


def library_versions(experiment: Experiment) -> dict[str, str]:
    """The versions of whatever its result may depend on."""
    names = ["flappy-neat", "neat-python", "numba", "numpy", *experiment.optimiser.libraries]
    for function in experiment.functions:
        names += function.code.libraries if function.code else ()
    if experiment.plan.engine != "fast":  # a game's own engine
        names.append("pygame")
    versions = {"python": platform.python_version(), **versions_of(names)}
    if isinstance(experiment.game, HasCode):
        versions |= experiment.game.versions()
    return versions


def build_scorer(
    experiment: Experiment, functions: LoadedFunctions, players: Players | None = None
) -> Scorer:
    """Without a fitness function, fitness is the score."""
    loaded = functions.by_key
    fitness: Fitness = attrgetter("score")
    if experiment.fitness:
        fitness = guarded_fitness(experiment.fitness, loaded["fitness"])
    combine: Combine | None = None
    if isinstance(experiment.combine, Function):
        combine = guarded_combine(experiment.combine, loaded["combine"])
    elif experiment.combine == "min":
        combine = worst
    rollouts = Rollouts(experiment.game, experiment.plan.engine, players)
    goal = validation_draws(experiment.goal, 1) if experiment.goal else ()
    return Scorer(rollouts, fitness, goal, combine)


def build_trainer(
    experiment: Experiment,
    functions: LoadedFunctions,
    reporters: Sequence[object] = (),
    players: Players | None = None,
) -> Trainer:
    """A trainer that has not begun."""
    scorer = build_scorer(experiment, functions, players)
    classes = {own.key: functions.by_key[own.key] for own in experiment.classes}
    with functions.running(0):  # a class may draw random numbers for the first generation
        optimiser = experiment.optimiser.build(experiment.setup(reporters, classes))
    selection = _selection(experiment, scorer)
    return Trainer(scorer, optimiser, _curriculum(experiment), selection, functions.running)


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
    rule = _champion_rule(experiment, scorer)
    goal = experiment.mean_goal
    return SolvingByMean(rule, scorer.rollouts, goal) if goal else rule


def _champion_rule(experiment: Experiment, scorer: Scorer) -> Selection:
    plan = experiment.plan
    rollouts = scorer.rollouts
    courses = Holdout(experiment.game, episodes=plan.validation_draws, stream=Stream.VALIDATION)
    if experiment.optimiser.learns_by_playing:
        return LatestFittest()
    if plan.counterexamples:
        return ProvedOrBest(rollouts, courses.scenarios())
    if plan.champion == "validation":
        description = "the best score on validation {} among the fittest"
        return BestOnValidation(rollouts, courses.scenarios(), tied_for_first, description)
    if experiment.is_fixed:
        return Fittest()
    draws = validation_draws(experiment.scenarios, plan.validation_draws)
    if isinstance(experiment.game, ScoredByMeans) and "fitness" not in experiment.codes:
        # Its fitness is its score, so the rest of the draws can be foreseen.
        return BestOnValidation(rollouts, draws, fittest_and_solver, FittestOnDraws.description)
    return FittestOnDraws(scorer, draws)
