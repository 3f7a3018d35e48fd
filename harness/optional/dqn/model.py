"""Sets up stable-baselines3's DQN, and turns its weights into a champion's."""

from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecFrameStack, VecTransposeImage

from harness.core.network import Connection, Network, Node, input_id
from harness.core.policy import Policy
from harness.optional.dqn.hyperparameters import Hyperparameters
from harness.optional.dqn.pixels import PixelNetwork, Vision, Weights, pack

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
        self.layers = torch.nn.Sequential()
        channels = vision.frames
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


def build_model(environment: gymnasium.Env[Any, Any], settings: Hyperparameters, seed: int) -> DQN:
    """The library's learner, ready to play one round after another."""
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
        steps = settings.exploration_steps
        final = settings.exploration_final_eps
        return float(np.interp(model.num_timesteps, [0, steps], [1, final]))

    model.exploration_schedule = exploration
    return model


def weights_of(network: torch.nn.Module) -> list[Weights]:
    """Each layer's weights and then its biases, as NumPy arrays."""
    return [layer.detach().cpu().numpy() for layer in network.parameters()]


def load_weights(network: torch.nn.Module, weights: list[Weights]) -> None:
    """Puts back what `weights_of` gave."""
    names = [name for name, _ in network.named_parameters()]
    network.load_state_dict(dict(zip(names, map(torch.tensor, weights), strict=True)))


def greedy_policy(weights: list[Weights], settings: Hyperparameters) -> Policy:
    """The network as a champion. Its one output is the second action's Q-value less the first's."""
    if settings.vision:
        return PixelNetwork(**dict(settings.vision), hidden=settings.hidden, weights=pack(weights))
    *hidden, last_matrix, last_biases = (layer.astype(np.float64) for layer in weights)
    matrices = [*hidden[::2], np.diff(last_matrix, axis=0)]
    all_biases = [*hidden[1::2], np.diff(last_biases)]
    _, inputs = matrices[0].shape
    sources = [input_id(index) for index in range(inputs)]
    nodes: list[Node] = []
    connections: list[Connection] = []
    for depth, (matrix, biases) in enumerate(zip(matrices, all_biases, strict=True)):
        is_output = depth == len(settings.hidden)
        targets = [0] if is_output else [len(nodes) + 1 + unit for unit in range(len(biases))]
        for target, row, bias in zip(targets, matrix.tolist(), biases.tolist(), strict=True):
            nodes.append(Node(target, bias, activation="identity" if is_output else "relu"))
            for source, weight in zip(sources, row, strict=True):
                connections.append(Connection((source, target), weight))
        sources = targets
    return Network(inputs, 1, nodes, connections)
