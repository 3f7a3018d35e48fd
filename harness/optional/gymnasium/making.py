"""Makes instances of an environment, in the process that plays it."""

import inspect
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from harness.core.randomness import Randomness, seed_generators
from harness.errors import InputError, described, import_extra, unknown
from harness.games.ple_patches import ple_patch
from harness.optional.gymnasium.headless import refusing_a_loop
from harness.usercode.code import Code
from harness.usercode.modules import import_code

if TYPE_CHECKING:
    from gymnasium import Env

PLE_PREFIX = "PLE/"
PLE_GAMES = ("Catcher", "Pixelcopter", "Pong", "PuckWorld", "Snake", "WaterWorld")
_OTHER_PLE_GAMES = {
    "Doom": "it needs a program of its own, and has no state to read",
    "FlappyBird": "it is our own game; train any other experiment with --engine ple",
    "MonsterKong": "it has no state to read",
    "RaycastMaze": "it has no state to read, and does not run on today's numpy",
}
# Whichever of these a class gets wrong, it is told them all, as one for the old gym needs them all.
CONTRACT = """An environment must do all of this:
  - import gymnasium instead of gym, subclass gymnasium.Env, and use gymnasium.spaces
  - have reset(self, seed=None, options=None), which calls super().reset(seed=seed)
  - return from reset: observation, {}
  - return from step: observation, reward, terminated, truncated, {}"""


class Made(NamedTuple):
    """An environment, with what its registration says of it."""

    env: "Env[Any, Any]"
    steps: int | None = None  # the limit in the user's options
    own_steps: int | None = None
    reward_threshold: float | None = None


class Maker:
    """Makes instances with one set of options, and keeps those that are idle for the next episode.

    If it `is_apart`, the process is the game's own, so the global generators are seeded for it.
    """

    def __init__(self, code: Code, options: Mapping[str, Any], is_apart: bool) -> None:
        self.code = code
        self.name = code.name
        self.options = options
        self.is_apart = is_apart
        self.idle: list[Env[Any, Any]] = []  # none of which draws
        self.episodes: dict[str, Any] = {}  # those that `playing.py` is stepping through
        self._alive: WeakValueDictionary[int, Env[Any, Any]] = WeakValueDictionary()

    def make(self, draws: bool = False) -> Made:
        """A new instance, without a time limit. One that `draws` can be asked to render."""
        options = deepcopy(dict(self.options))
        steps = options.pop("max_episode_steps", None)
        if draws and self._render_mode:
            options["render_mode"] = self._render_mode
        with (
            self.reporting("as it was made"),
            warnings.catch_warnings(action="ignore"),
            Randomness(0).owned(),
        ):
            made = self._of_ple(options) if self.name.startswith(PLE_PREFIX) else self._of(options)
        self._alive[id(made.env)] = made.env
        return made._replace(steps=steps)

    def take(self) -> "Env[Any, Any]":
        """An idle instance, or else a new one. Append it to `idle` once it is done with."""
        with suppress(IndexError):
            return self.idle.pop()
        return self.make().env

    def close(self) -> None:
        """Closes them all at once, since one may quit pygame under the others."""
        for env in list(self._alive.values()):
            with suppress(Exception, SystemExit):
                env.close()

    @contextmanager
    def reporting(self, when: str) -> Iterator[None]:
        """Turns whatever the environment raises into one message."""
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise self.refusal(error, when) from error

    def refusal(self, error: BaseException, when: str) -> InputError:
        """The message for an error that the environment has raised."""
        if isinstance(error, ModuleNotFoundError) and error.name == "gym":
            return InputError(f"{self.name} is written for the old gym. {CONTRACT}")
        message = f"{self.name} raised {described(error)} {when}"
        if isinstance(error, FileNotFoundError) and self.code.module:
            message += (
                f". It runs in {self.code.folder}. If its data is elsewhere, name the file that "
                "lies beside that data, or from there name it as folder.module:Class"
            )
        return InputError(message)

    @cached_property
    def _render_mode(self) -> str | None:
        """The mode in which to make it draw, or None if the environment takes no `render_mode`."""
        env = self.take()
        kind = self._kind if callable(self._kind) else type(env.unwrapped)
        parameters = inspect.signature(kind).parameters
        takes_any = any(
            parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()
        )
        if not takes_any and "render_mode" not in parameters:
            return None
        modes = env.metadata.get("render_modes", ())
        has_only_a_window = "human" in modes and "rgb_array" not in modes
        return "human" if has_only_a_window else "rgb_array"

    @cached_property
    def _kind(self) -> Any:
        """The class, function or registration that the code names. For PLE's games it is None."""
        gymnasium = import_extra("gymnasium", "gym")
        if self.name.startswith(PLE_PREFIX):
            return None
        with refusing_a_loop(self.name):
            module = import_code(self.code)
        seed_generators(0)  # or the first instance would follow on from what the import drew
        kind = getattr(module, self.code.member, None)
        if callable(kind) or isinstance(kind, gymnasium.envs.registration.EnvSpec):
            return kind
        if not self.code.file:
            return self.code.member  # an id that the module has registered
        classes = inspect.getmembers(module, inspect.isclass)
        own = [name for name, member in classes if hasattr(member, "step")]
        raise InputError(f"{self.code.file}: {unknown('environment', self.code.member, own)}")

    def _of_ple(self, options: Mapping[str, Any]) -> Made:
        import_extra("gymnasium", "gym")
        game = self.name.removeprefix(PLE_PREFIX).removesuffix("-v0")
        if game in _OTHER_PLE_GAMES:
            raise InputError(f"{self.name} cannot be played here: {_OTHER_PLE_GAMES[game]}")
        names = [f"{PLE_PREFIX}{name}-v0" for name in PLE_GAMES]
        if self.name not in names:
            raise InputError(unknown("PLE game", self.name, names))
        return Made(ple_patch("ple_games").PleGame(game, **options))

    def _of(self, options: Mapping[str, Any]) -> Made:
        kind = self._kind
        gymnasium = import_extra("gymnasium", "gym")
        if callable(kind):
            is_other_class = isinstance(kind, type) and not issubclass(kind, gymnasium.Env)
            env = None if is_other_class else kind(**options)
            if not isinstance(env, gymnasium.Env):
                raise InputError(f"{self.name} does not make a gymnasium.Env. {CONTRACT}")
            return _made(env, env.spec)
        try:
            env = gymnasium.make(kind, max_episode_steps=-1, disable_env_checker=True, **options)
        except gymnasium.error.Error as error:
            raise InputError(f"{self.name}: {error}") from None
        spec = gymnasium.spec(env.unwrapped.spec.id) if isinstance(kind, str) else kind
        if isinstance(env, gymnasium.wrappers.OrderEnforcing):  # it only takes time
            env = env.env
        return _made(env, spec)


def _made(env: "Env[Any, Any]", spec: Any) -> Made:
    """The environment with its step limit: a registration's, a wrapper's or an Atari game's."""
    import gymnasium

    limits = [spec.max_episode_steps] if spec else []
    layer: Any = env
    while isinstance(layer, gymnasium.Wrapper):
        if isinstance(layer, gymnasium.wrappers.TimeLimit):
            limits.append(layer._max_episode_steps)  # it has no other way to say
        layer = layer.env
    options = layer.spec.kwargs if layer.spec else {}
    limits.append(options.get("max_num_frames_per_episode"))
    own_steps = min((limit for limit in limits if limit and limit > 0), default=None)
    return Made(env, own_steps=own_steps, reward_threshold=spec.reward_threshold if spec else None)
