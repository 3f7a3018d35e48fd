"""One episode of an environment, whatever chooses its actions."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.core.tape import Floats
from harness.errors import InputError
from harness.games.gymnasium.interface import flattener
from harness.games.gymnasium.making import Maker
from harness.usercode.functions import described

if TYPE_CHECKING:
    from gymnasium import Env


class Stepper:
    """Resets an environment and steps it, inside its maker's `scope`.

    Each flattened observation is copied into `observation`. The episode is cut after `limit` steps.
    """

    def __init__(
        self, maker: Maker, env: "Env[Any, Any]", seed: int, limit: int, observation: Floats
    ) -> None:
        self.name = maker.name
        self.seed = seed
        self.limit = limit
        self.observation = observation
        self.score = 0.0
        self.frames = 0
        self.terminated = False
        self.over = False
        self._step = env.step
        self._flatten = flattener(env.observation_space)
        with maker.reporting(f"as it was reset with seed {seed}"):
            answer = env.reset(seed=seed % 2**32)  # many pass it on to NumPy, which takes no more
            if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
                raise InputError(f"{self.name}: reset must return an observation and a dictionary")
            seen, _ = answer
            seen = self._flatten(seen) if self._flatten else seen
            if np.shape(seen) != observation.shape:
                raise InputError(
                    f"{self.name} gave an observation of {np.size(seen)} numbers, "
                    f"but {observation.size} are expected"
                )
            observation[:] = seen

    def step(self, action: Any) -> None:
        """Plays one step. This is the inner loop of training, so it does as little as it can."""
        try:
            seen, reward, self.terminated, truncated, _ = self._step(action)
            self.observation[:] = self._flatten(seen) if self._flatten else seen
            self.score += float(reward)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.name} raised {described(error)} in step {self.frames + 1} "
                f"from seed {self.seed}"
            ) from error
        self.frames += 1
        self.over = self.terminated or truncated or self.frames == self.limit

    def require_numbers(self) -> None:
        """Refuses an observation that has NaN in it, or a return that is not finite."""
        where = f"by step {self.frames} from seed {self.seed}"
        if not math.isfinite(self.score):
            raise InputError(f"{self.name} gave a reward of {self.score} {where}; give a number")
        if np.isnan(self.observation).any():
            raise InputError(f"{self.name} gave NaN in an observation {where}; give numbers")
