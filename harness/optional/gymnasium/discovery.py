"""The requests that try an environment out before anything depends on it."""

import sys
from collections.abc import Callable
from copy import deepcopy
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.core.randomness import Randomness
from harness.errors import InputError, blaming
from harness.machine import versions_of
from harness.optional.gymnasium.making import Maker
from harness.optional.gymnasium.spaces import interface_of
from harness.optional.gymnasium.stepping import Stepper
from harness.usercode.places import is_users_or_script

if TYPE_CHECKING:
    from gymnasium import Env

TRIAL_STEPS = 200
OTHER_SEEDS = 3
FRESH_SEEDS = 30  # none of which must make a difference, for a game to be refused


def discover(maker: Maker) -> dict[str, Any]:
    """The keys of the environment's `Interface`.

    Raises:
        InputError: We do not take its spaces, or it does not follow its seed.
    """
    made = maker.make()
    with blaming(maker.name):
        interface = interface_of(made)
    first = trial(maker, made.env, seed=0)
    if trial(maker, maker.make().env, seed=0) != first:
        raise InputError(
            f"{maker.name} does not repeat from its seed: the same actions gave two different "
            "episodes. Draw its chance from self.np_random after super().reset(seed=seed), or "
            "from the global random, and never from the clock"
        )
    is_reusable = True
    has_chance = False
    for seed in range(1, OTHER_SEEDS + 1):
        has_chance |= trial(maker, made.env, seed) != first
        is_reusable &= trial(maker, made.env, seed=0) == first
    if is_reusable:
        maker.idle.append(made.env)
    elif all(trial(maker, maker.make().env, seed) == first for seed in range(1, FRESH_SEEDS + 1)):
        raise InputError(
            f"{maker.name} has episodes that do not follow the seed: they differ as it goes on, "
            "but every new instance plays the same first one. Instead of a generator that is made "
            "once in __init__, draw from self.np_random after super().reset(seed=seed), and set "
            "everything else back in reset"
        )
    return interface | {"reusable": is_reusable, "has_chance": has_chance}


def trial(
    maker: Maker, env: "Env[Any, Any]", seed: int, between: Callable[[], object] = tuple
) -> bytes:
    """All that the environment answers to one fixed sequence of actions.

    `between` is called before each of them.
    """
    from gymnasium.spaces import flatdim

    actions = deepcopy(env.action_space)
    actions.seed(0)
    answers = []
    with Randomness(seed).owned():
        stepper = Stepper(maker, env, seed, TRIAL_STEPS, np.zeros(flatdim(env.observation_space)))
        while not stepper.over:
            between()
            stepper.step(actions.sample())
            answers.append([*stepper.observation, stepper.score])
    return np.array(answers).tobytes()


def library_versions(maker: Maker, imported_by_its_files: list[str]) -> dict[str, str]:
    """Those of Gymnasium, of the game's own package, and of whatever either of its files uses."""
    env = maker.idle[-1] if maker.idle else maker.make().env
    names = getattr(env.unwrapped.step, "__globals__", {})
    modules = [member.__name__ for member in names.values() if isinstance(member, ModuleType)]
    modules += ["gymnasium", type(env.unwrapped).__module__, *imported_by_its_files]
    packages = {module.partition(".")[0] for module in modules}
    libraries = packages - sys.stdlib_module_names
    return versions_of(name for name in libraries if not is_users_or_script(name))
