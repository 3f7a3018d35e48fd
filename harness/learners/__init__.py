"""Ways of producing a champion. A learner knows no game by name."""

from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import import_extra

if TYPE_CHECKING:
    from harness.experiments.experiment import Experiment
    from harness.learners.base import Learner


def check_learner(experiment: "Experiment") -> None:
    """Raises now what `make_learner` would raise once a folder had been made."""
    if experiment.fitness:
        experiment.fitness.load()
    if dqn := experiment.plan.dqn:
        import_extra("stable_baselines3", "dqn")
        experiment.game.environment(dqn.vision.side if dqn.vision else None, dqn.rewards).close()


def make_learner(experiment: "Experiment", folder: Path) -> "Learner":
    if experiment.plan.dqn:
        import_extra("stable_baselines3", "dqn")
        from harness.learners.dqn.learner import DeepQ

        return DeepQ(experiment)
    from harness.learners.evolution.learner import Evolution

    return Evolution(experiment, folder)
