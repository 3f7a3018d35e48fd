"""One episode of an environment, whatever chooses its actions."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.core.tape import Floats
from harness.errors import InputError
from harness.optional.gymnasium.deciding import NOT_A_NUMBER
from harness.optional.gymnasium.making import CONTRACT, Maker
from harness.optional.gymnasium.spaces import flattener

if TYPE_CHECKING:
    from gymnasium import Env


class Stepper:
    """Resets an environment and steps it.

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
        self.info: object = {}  # from the last step
        self._step = env.step
        self._refusal = maker.refusal
        self._flatten = flattener(env.observation_space)
        with maker.reporting(f"as it was reset with seed {seed}"):
            answer = _reset(self.name, env, seed)
            if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
                raise InputError(f"{self.name}: its reset returns something else. {CONTRACT}")
            seen, _ = answer
            seen = self._flatten(seen) if self._flatten else seen
            if np.size(seen) != observation.size:
                raise InputError(
                    f"{self.name} gave an observation of {np.size(seen)} numbers, "
                    f"but its observation_space has {observation.size}"
                )
            observation[:] = np.ravel(seen)
        self._require_numbers()

    def step(self, action: Any) -> None:
        """Plays one step."""
        self.play(lambda: 0, lambda _: action, until=self.frames + 1)

    def play(self, choose: Callable[[], int], action_of: Callable[[int], Any], until: int) -> None:
        """Plays until the episode ends, has so many frames, or `choose` says `NOT_A_NUMBER`.

        This is the inner loop of training, so it keeps all that it needs in local names.
        """
        step = self._step
        flatten = self._flatten
        observation = self.observation
        score = self.score
        frames = self.frames
        terminated = truncated = False
        info = self.info
        try:
            while frames < until and not (terminated or truncated):
                choice = choose()
                if choice == NOT_A_NUMBER:
                    break
                seen, reward, terminated, truncated, info = step(action_of(choice))
                observation[...] = flatten(seen) if flatten else seen
                score += float(reward)
                frames += 1
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            where = f"in step {frames + 1} from seed {self.seed}"
            if _is_ours(error):
                raise InputError(
                    f"{self.name}: step must return an observation that fits its "
                    f"observation_space, and a number as the reward. It did not {where} "
                    f"({error}). {CONTRACT}"
                ) from None
            raise self._refusal(error, where) from error
        self.score = score
        self.frames = frames
        self.info = info
        self.terminated = bool(terminated)
        self.over = bool(terminated or truncated or frames == self.limit)
        self._require_numbers()

    def _require_numbers(self) -> None:
        """Refuses an observation that has NaN in it, or a return that is not finite."""
        if not math.isfinite(self.score):
            problem = f"a reward of {self.score}"
        elif any(map(math.isnan, self.observation.tolist())):
            problem = "NaN in an observation"
        else:
            return
        raise InputError(f"{self.name} gave {problem} by step {self.frames} from seed {self.seed}")


def _reset(name: str, env: "Env[Any, Any]", seed: int) -> Any:
    try:
        return env.reset(seed=seed % 2**32)  # many pass it on to NumPy, which takes no more
    except TypeError as error:
        if _is_ours(error):
            raise InputError(f"{name}: its reset takes no seed. {CONTRACT}") from None
        raise


def _is_ours(error: BaseException) -> bool:
    """Whether it was raised in the very function that caught it, and so not by the environment."""
    return error.__traceback__ is not None and error.__traceback__.tb_next is None
