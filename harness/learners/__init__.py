"""Ways of producing a champion. A learner knows no game by name."""

from dataclasses import replace
from typing import TYPE_CHECKING

from harness.errors import import_extra
from harness.experiments.fitness import gather
from harness.networks.network import Network

if TYPE_CHECKING:
    from harness.experiments.experiment import Experiment
    from harness.learners.base import Learner


def prepared(experiment: "Experiment") -> "Experiment":
    """With the user's code gathered. Raises now what training would raise only later."""
    if experiment.fitness and not experiment.code:
        experiment = replace(experiment, code=gather([experiment.fitness]))
    if experiment.plan.counterexamples:  # ask for one now, of a network with no connections
        game, recurrent = experiment.game, not experiment.neat["feed_forward"]
        outputs = [(node, 0.0, 1.0, "sigmoid", "sum") for node in range(len(game.output_names))]
        game.counterexample(Network(len(game.sensors), len(outputs), outputs, [], recurrent), 0)
    if dqn := experiment.plan.dqn:
        import_extra("stable_baselines3", "dqn")
        experiment.game.environment(dqn.vision.side if dqn.vision else None, dqn.rewards).close()
    return experiment


def make_learner(experiment: "Experiment") -> "Learner":
    if experiment.plan.dqn:
        import_extra("stable_baselines3", "dqn")
        from harness.learners.dqn.learner import DeepQ

        return DeepQ(experiment)
    from harness.learners.evolution.learner import Evolution

    return Evolution(experiment)
