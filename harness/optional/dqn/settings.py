"""What DQN asks of an experiment."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from harness.core.game import Game
from harness.core.optimiser import Optimiser
from harness.core.policy import Policy
from harness.errors import InputError, import_extra
from harness.games import world
from harness.games.flappy.flight import MAX_PIPES
from harness.games.flappy.game import Flappy
from harness.optimisers.settings import OptimiserSettings, Setup
from harness.optional.dqn.hyperparameters import Hyperparameters
from harness.optional.dqn.pixels import PixelNetwork

if TYPE_CHECKING:
    from gymnasium import Env


class DqnSettings(OptimiserSettings):
    """DQN has a block of keys to itself, and takes neither an INI file nor a fitness function."""

    libraries = ("gymnasium", "stable_baselines3", "torch")
    required_keys = ()
    optional_keys = ()
    repeats_exactly = False  # a checkpoint does not hold its replay buffer
    learns_by_playing = True
    glossary: ClassVar[Mapping[str, str]] = {
        "DQN": "Deep Q-learning. One network learns from its own games how much reward will follow "
        "each move, and then takes the better move.",
        "Generation": "A round of training games. Some of their moves are random, so that it tries "
        "new things. Those moves cause crashes, and so training scores stay low as it learns.",
        "Fitness": "Its mean score after a round, on validation courses, with no random moves. The "
        "replay shows it playing in that way.",
    }

    dqn: Hyperparameters

    @property
    def title(self) -> str:
        return "DQN"

    def build(self, setup: Setup) -> Optimiser:
        from harness.optional.dqn.optimiser import Dqn

        return Dqn(self._environment(setup.game), self.dqn, setup.seed)

    def check(self, setup: Setup) -> None:
        import_extra("stable_baselines3", "dqn")
        self._environment(setup.game).close()

    def usual_ranges(self, pop_size: int) -> dict[str, str]:
        return {
            "dqn.learning_rate": "0.00003..0.003",
            "dqn.gamma": "0.9..0.999",
            "dqn.n_steps": "1..10",
        }

    def _environment(self, game: Game) -> "Env[Any, Any]":
        if not isinstance(game, Flappy):
            raise InputError(f"DQN cannot train on {game.title}; it is set up for Flappy Bird")
        if bool(self.dqn.vision) == bool(game.sensors):
            raise InputError("DQN needs either sensors or dqn.vision, and not both")
        if game.threshold != 0 or game.flaps_on != "high":
            raise InputError("a bird that learns by playing needs 'threshold: 0', and no flaps_on")
        from harness.optional.environment.flappy_env import FlappyEnv

        return FlappyEnv(game.sensors, self.dqn.side, self.dqn.rewards, MAX_PIPES, **world(game))

    def read_policy(self, data: Any) -> Policy:
        return PixelNetwork(**data) if self.dqn.vision else super().read_policy(data)
