"""One round of DQN: learn for so many frames, then validate."""

from statistics import fmean
from typing import Any

from harness.champion import Champion
from harness.experiments.experiment import Experiment
from harness.learners.base import Generation, Performance, Record, origin, validation_scenarios
from harness.learners.dqn.model import (
    build_model,
    greedy_policy,
    load_weights,
    torch_threads,
    weights_of,
)
from harness.networks.pixels import pack, unpack
from harness.randomness import Randomness
from harness.seeds import Stream, derive


class DeepQ:
    ended = None

    def __init__(self, experiment: Experiment) -> None:
        plan, game = experiment.plan, experiment.game
        assert plan.dqn
        self.experiment, self.settings = experiment, plan.dqn
        side = plan.dqn.vision.side if plan.dqn.vision else None
        environment = game.environment(side, plan.dqn.rewards)
        self.randomness = Randomness(0)
        with self.randomness.owned():
            self.model = build_model(environment, plan.dqn, self._seed(0))
        self.scenarios = validation_scenarios(experiment.scenarios, plan.validation_draws)
        self.validate = game.referee(self.scenarios, plan.engine)
        self.champion: Champion | None = None
        self.generation, self.refill = 0, False
        self.best: dict[str, Any] = {}  # the champion's weights, score and generation

    def advance(self) -> Generation:
        self.generation += 1
        if (
            self.refill
        ):  # after resuming: play without learning, until there is enough to learn from
            self.model.gradient_steps, self.refill = 0, False
            self._play(self.settings.learning_starts)
            self.model.gradient_steps = 1
        training_score = self._play(self.settings.round_steps)

        weights = weights_of(self.model.q_net)
        policy = greedy_policy(weights, self.settings)
        outcomes = self.validate(policy)
        score = fmean([each.score for each in outcomes], [each.weight for each in self.scenarios])
        passed = all(each.passed for each in outcomes)
        # Of equals, the more experienced.
        if not self.best or (passed, score) >= (self.best.get("passed", False), self.best["score"]):
            merit = {"score": score, "passed": passed, "generation": self.generation}
            self._crown({"weights": pack(weights), **merit})
        record = Record(
            generation=self.generation,
            best_fitness=score,
            mean_fitness=training_score,
            best_score=score,
            mean_score=training_score,
            solvers=int(passed),
            population=1,
            species=0,
            evaluations=self.generation,
            frames=self.model.num_timesteps,
            species_sizes="",
            played=self.generation,
        )
        only = Performance(self.generation, policy, score, score, outcomes, passed, passed)
        return Generation(record, self.experiment.game, self.scenarios, [only])

    def state(self) -> dict[str, Any]:
        return {
            "totals": [self.generation, self.model.num_timesteps],
            "networks": [pack(weights_of(network)) for network in self._networks()],
            "best": self.best,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.generation, self.model.num_timesteps = state["totals"]
        for network, packed in zip(self._networks(), state["networks"], strict=True):
            load_weights(network, self._unpack(packed))
        self._crown(state["best"])
        with self.randomness.owned():  # not the first courses again
            self.model.set_random_seed(self._seed(self.generation) % 2**32)
        self.model.exploration_rate, self.refill = self.model.exploration_schedule(0), True

    def _play(self, frames: int) -> float:
        """Returns the mean score of the episodes played, the unfinished one included."""
        scores = [0]

        def note(step: dict[str, Any], _: Any) -> bool:
            scores[-1] = step["infos"][0]["score"]
            if step["dones"][0]:
                scores.append(0)
            return True

        with self.randomness.owned(), torch_threads(self.settings):
            self.model.learn(frames, note, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        return fmean(scores)

    def _crown(self, best: dict[str, Any]) -> None:
        policy = greedy_policy(self._unpack(best["weights"]), self.settings)
        source = origin(self.experiment, best["generation"], best["score"])
        self.best, self.champion = best, Champion(self.experiment.game, policy, source)

    def _networks(self) -> list[Any]:
        return [self.model.q_net, self.model.q_net_target]

    def _unpack(self, packed: str) -> Any:
        return unpack(packed, [each.shape for each in self.model.q_net.parameters()])

    def _seed(self, generation: int) -> int:
        return derive(Stream.TRAINING, self.experiment.plan.seed or 0, generation)
