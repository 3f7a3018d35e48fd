"""Sets up stable-baselines3's DQN, and turns its weights into a champion's."""

from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecFrameStack, VecTransposeImage

from harness.core.network import Connection, Network, Node
from harness.core.pixels import PixelNetwork, Vision, Weights, pack
from harness.core.policy import Policy
from harness.optimisers.dqn.settings import DqnSettings

_PASSED_ON = {
    *("gamma", "n_steps", "learning_rate", "batch_size", "buffer_size", "learning_starts"),
    *("train_freq", "target_update_interval"),
}


class _UnevenActions(gymnasium.spaces.Discrete[np.int64]):
    """Exploring by a fair coin flies every bird into the ceiling."""

    def __init__(self, chance: float) -> None:
        super().__init__(2)
        self.chance = chance

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        return np.int64(self.np_random.random() < self.chance)


class _Convolutions(BaseFeaturesExtractor):
    def __init__(self, observation_space: gymnasium.Space[Any], vision: Vision) -> None:
        super().__init__(observation_space, features_dim=vision.shapes(())[-2][1])
        self.layers, channels = torch.nn.Sequential(), vision.frames
        for filters, size, stride in vision.convolutions:
            self.layers.append(torch.nn.Conv2d(channels, filters, size, stride))
            self.layers.append(torch.nn.ReLU())
            channels = filters

    def forward(self, pictures: torch.Tensor) -> Any:
        return self.layers(pictures).flatten(1)


class _DQN(DQN):
    @staticmethod
    def _wrap_env(env: Any, *_: Any, **__: Any) -> Any:
        return env  # the library would transpose pictures again wherever frames outnumber pixels


def build_model(environment: gymnasium.Env[Any, Any], settings: DqnSettings, seed: int) -> DQN:
    environment.action_space = _UnevenActions(settings.exploration_action_chance)
    vectorised: VecEnv = DummyVecEnv([lambda: environment])
    layers: dict[str, Any] = {"net_arch": list(settings.hidden)}
    if settings.vision:
        # Told where the channels are, since the library takes the shortest axis for them.
        vectorised = VecFrameStack(VecTransposeImage(vectorised), settings.vision.frames, "first")
        layers["features_extractor_class"] = _Convolutions
        layers["features_extractor_kwargs"] = {"vision": settings.vision}
    model = _DQN(
        "CnnPolicy" if settings.vision else "MlpPolicy",
        vectorised,
        policy_kwargs=layers,
        optimize_memory_usage=settings.stores_frames_once,
        replay_buffer_kwargs={"handle_timeout_termination": False},  # training has no time limit
        seed=seed,
        device="auto",
        **settings.model_dump(include=_PASSED_ON),
    )
    model.set_logger(Logger(None, []))

    # The library's schedule would start again with each round.
    def exploration(_: float) -> float:
        steps, final = settings.exploration_steps, settings.exploration_final_eps
        return float(np.interp(model.num_timesteps, [0, steps], [1, final]))

    model.exploration_schedule = exploration
    return model


def weights_of(network: torch.nn.Module) -> list[Weights]:
    return [each.detach().cpu().numpy() for each in network.parameters()]


def load_weights(network: torch.nn.Module, weights: list[Weights]) -> None:
    names = [name for name, _ in network.named_parameters()]
    network.load_state_dict(dict(zip(names, map(torch.tensor, weights), strict=True)))


def greedy_policy(weights: list[Weights], settings: DqnSettings) -> Policy:
    """Its one output is the second action's Q-value less the first's."""
    if settings.vision:
        return PixelNetwork(**dict(settings.vision), hidden=settings.hidden, weights=pack(weights))
    layers = [each.astype(np.float64) for each in weights]
    layers[-2:] = [each[1:] - each[:1] for each in layers[-2:]]
    sources = [-1 - index for index in range(layers[0].shape[1])]
    nodes: list[Node] = []
    connections: list[Connection] = []
    for depth, (matrix, biases) in enumerate(zip(layers[::2], layers[1::2], strict=True)):
        is_output = depth == len(settings.hidden)
        targets = [0] if is_output else [len(nodes) + 1 + unit for unit in range(len(biases))]
        for target, row, bias in zip(targets, matrix.tolist(), biases.tolist(), strict=True):
            nodes.append((target, bias, 1.0, "identity" if is_output else "relu", "sum"))
            connections += [((s, target), w, True) for s, w in zip(sources, row, strict=True)]
        sources = targets
    return Network(layers[0].shape[1], 1, nodes, connections)
