"""One round of DQN: learn for so many frames, then propose the greedy network."""

from statistics import fmean
from typing import Any

import gymnasium

from harness.core.optimiser import Evaluate, OwnPlay, Step
from harness.core.randomness import Randomness
from harness.core.seeds import Stream, derive
from harness.optional.dqn.allocation import keep_freed_memory
from harness.optional.dqn.hyperparameters import Hyperparameters
from harness.optional.dqn.model import build_model, greedy_policy, load_weights, weights_of
from harness.optional.dqn.pixels import pack, unpack


class Dqn:
    """The `Optimiser` that has stable-baselines3 learn. Each of its generations is a round."""

    def __init__(
        self, environment: gymnasium.Env[Any, Any], settings: Hyperparameters, seed: int
    ) -> None:
        self.settings = settings
        self.seed = seed
        self.randomness = Randomness(0)
        self.round = 0
        self.refill = False
        if settings.vision:
            keep_freed_memory()
        with self.randomness.owned():
            self.model = build_model(environment, settings, self._round_seed())
        self.networks = (self.model.q_net, self.model.q_net_target)

    @property
    def upcoming(self) -> list[int]:
        return [self.round + 1]

    def step(self, evaluate: Evaluate) -> Step:
        self.round += 1
        if self.refill:  # after resuming: only play, until there is enough to learn from
            self.model.gradient_steps = 0
            self.refill = False
            self._play(self.settings.learning_starts)
            self.model.gradient_steps = 1
        mean_score = self._play(self.settings.round_steps)
        evaluate({self.round: greedy_policy(weights_of(self.model.q_net), self.settings)})
        return Step(own_play=OwnPlay(mean_score, self.model.num_timesteps))

    def restart(self) -> None:
        raise AssertionError("only counterexamples restart, and DQN refuses them")

    def state(self) -> dict[str, Any]:
        networks = [pack(weights_of(network)) for network in self.networks]
        return {"totals": [self.round, self.model.num_timesteps], "networks": networks}

    def restore(self, state: dict[str, Any]) -> None:
        self.round, self.model.num_timesteps = state["totals"]
        for network, packed in zip(self.networks, state["networks"], strict=True):
            load_weights(network, unpack(packed, [layer.shape for layer in network.parameters()]))
        with self.randomness.owned():  # not the first courses again
            self.model.set_random_seed(self._round_seed())
        self.model.exploration_rate = self.model.exploration_schedule(0)
        self.refill = True

    def _play(self, frames: int) -> float:
        """Returns the mean score of the episodes played, the unfinished one included."""
        scores = [0]

        def note(step: dict[str, Any], _: object) -> bool:
            [info] = step["infos"]
            [is_over] = step["dones"]
            scores[-1] = info["score"]
            if is_over:
                scores.append(0)
            return True

        with self.randomness.owned():
            self.model.learn(frames, note, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        return fmean(scores)

    def _round_seed(self) -> int:
        return derive(Stream.TRAINING, self.seed, self.round) % 2**32
