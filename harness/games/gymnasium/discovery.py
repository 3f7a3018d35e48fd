"""Tries an environment out before anything depends on it, and finds its interface."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.core.randomness import Randomness
from harness.errors import InputError, blaming
from harness.files.reading import read_bytes
from harness.games.gymnasium.interface import Interface, interface_of
from harness.games.gymnasium.making import Maker
from harness.games.gymnasium.stepping import Stepper
from harness.games.offscreen import offscreen
from harness.usercode.code import Gathered
from harness.usercode.modules import Source, module_name_of
from harness.usercode.places import imported_users_modules
from harness.usercode.trust import NamedCode

if TYPE_CHECKING:
    from gymnasium import Env

TRIAL_STEPS = 200
RETRIAL_NETWORKS = 128


def name_code(given: str, options: Mapping[str, Any], folder: Path) -> NamedCode:
    """Reads the code that the user has named as `env`, with all of theirs that it uses."""
    module, _, name = given.rpartition(":")
    sources = {}
    home = folder.resolve()
    if module.endswith(".py"):
        path = folder / Path(module).expanduser()
        home = path.parent.resolve()
        given = f"{path.name}:{name}"
        module = module_name_of(path.name)
        sources[module] = Source(path.name, read_bytes(path), str(home / path.name))
    maker = Maker(given, options, NamedCode(given, module, home, Gathered(sources, {})))
    code = maker.code
    assert code
    with code.modules.hiding(imported_users_modules()):
        # It may read its files only once it plays, or draws.
        env = maker.make().env
        with offscreen():
            _trial(maker, env, seed=0)
            with (
                maker.scope(Randomness(0)),
                suppress(Exception),
                warnings.catch_warnings(action="ignore"),
            ):
                maker.noting_reads(env.render)
    with code.modules.active():
        code.modules.add_later_imports([])
    return NamedCode(given, module, home, code.gathered(), code.reads.copies())


def discover(maker: Maker) -> Interface:
    """The environment's interface.

    Raises:
        InputError: We do not take its spaces, or it does not repeat from its seed.
    """
    made = maker.make()
    with blaming(maker.name):
        interface = interface_of(made.env, made.steps, made.reward_threshold)
    first = _trial(maker, made.env, seed=0)
    if _trial(maker, maker.make().env, seed=0) != first:
        raise InputError(
            f"{maker.name} does not repeat from its seed: the same actions gave two different "
            "episodes. Draw its chance from self.np_random after super().reset(seed=seed), or "
            "from the global random, and never from the clock"
        )
    _trial(maker, made.env, seed=1)
    is_reusable = _trial(maker, made.env, seed=0) == first
    return interface.model_copy(update={"reusable": is_reusable})


def require_still_repeating(maker: Maker) -> None:
    """Now and then, tries a user's game out again, as what it keeps may change only late."""
    maker.networks += 1
    is_due = maker.networks % RETRIAL_NETWORKS == 0 or maker.networks in (1, 2, 4, 8, 16, 32, 64)
    if not is_due or not maker.is_users:
        return
    env = maker.idle[-1] if maker.idle else maker.make().env
    answers = _trial(maker, env, seed=0)
    maker.first_trial = maker.first_trial or answers
    if answers != maker.first_trial:
        raise InputError(
            f"{maker.name} no longer repeats from its seed. It keeps something from earlier "
            "episodes, such as a speed in a global variable; set that back in reset"
        )


def _trial(maker: Maker, env: "Env[Any, Any]", seed: int) -> bytes:
    """All that the environment answers to one fixed sequence of actions."""
    with blaming(maker.name):
        interface = interface_of(env, TRIAL_STEPS, None)
    actions = deepcopy(env.action_space)
    actions.seed(0)
    answers = []
    with maker.scope(Randomness(seed)):
        stepper = Stepper(maker, env, seed, TRIAL_STEPS, np.zeros(len(interface.observations)))

        def play() -> None:
            while not stepper.over:
                stepper.step(actions.sample())
                answers.append([*stepper.observation, stepper.score])

        maker.noting_reads(play)
    return np.array(answers).tobytes()
