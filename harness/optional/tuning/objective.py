"""One run of a trial, measured as the final comparison will measure it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from harness.config.experiment import Experiment
from harness.core.history import Generation, first_solved
from harness.core.holdout import Holdout
from harness.core.seeds import Stream
from harness.errors import ChangedError, InputError, RunError
from harness.studies.jobs import Runner
from harness.training.running import run_experiment

OBJECTIVES = ("networks", "score")


class Answer(NamedTuple):
    """The result of one run of a trial."""

    result: float | None = None  # None if it failed, or never solved
    played: int = 0
    best_fitness: float = 0.0
    error: str | None = None


class Objective(NamedTuple):
    """The networks played until solving, or the champion's score."""

    name: str
    world: Mapping[str, object]  # the keys of the game in which every champion is scored
    limit: int | None = None  # past so many networks, solving counts for nothing

    def merit(self, result: float | None) -> float:
        """A run's result, turned so that higher is better."""
        if result is None:
            return -math.inf
        return -result if self.name == "networks" else result

    def ask(self, runner: Runner, experiment: Experiment) -> Answer:
        try:
            answer: Answer = runner.call(_run, experiment, self)
        except RunError as error:  # its worker died
            return Answer(error=str(error))
        return answer


def _run(experiment: Experiment, objective: Objective) -> Answer:
    limit = objective.limit or math.inf
    by_networks = objective.name == "networks"

    def is_known(generation: Generation, _: int) -> bool:
        return generation.record.solvers > 0 or generation.record.played >= limit

    try:
        trainer, _ = run_experiment(experiment, None, observers=[is_known] if by_networks else [])
        game = experiment.game if by_networks else experiment.game.changed(objective.world)
    except ChangedError:
        raise
    except (InputError, RunError) as error:
        return Answer(error=str(error))
    assert trainer.champion
    history = trainer.history
    solved = first_solved(history)
    result: float | None = None
    if not by_networks:
        test = Holdout(game, stream=Stream.VALIDATION, seed=1)
        result = test.summary(trainer.champion.policy)["mean_score"]
    elif solved and solved.played <= limit:
        result = solved.played
    return Answer(result, history[-1].played, max(row.best_fitness for row in history))
