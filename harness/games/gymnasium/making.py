"""Makes the environment that an experiment's `env` names."""

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, suppress
from copy import deepcopy
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from harness.core.randomness import Randomness, borrowed_generators, seed_generators
from harness.errors import InputError, import_extra, unknown
from harness.games.offscreen import offscreen, ple_patch, require_video_mode
from harness.usercode.code import UserCode
from harness.usercode.functions import described
from harness.usercode.trust import ROLE, NamedCode

if TYPE_CHECKING:
    from gymnasium import Env

Returned = TypeVar("Returned")
PLE_PREFIX = "PLE/"
PLE_GAMES = ("Catcher", "Pixelcopter", "Pong", "PuckWorld", "Snake", "WaterWorld")
_OTHER_PLE_GAMES = {
    "Doom": "it needs a program of its own, and has no state to read",
    "FlappyBird": "it is our own game; train any other experiment with --engine ple",
    "MonsterKong": "it has no state to read",
    "RaycastMaze": "it has no state to read, and does not run on today's numpy",
}


class Made(NamedTuple):
    """An environment, with what its registration says of it."""

    env: "Env[Any, Any]"
    steps: int | None = None
    reward_threshold: float | None = None


class Maker:
    """Makes instances of one environment, and keeps those that are idle for the next episode.

    An instance is never closed, since a pygame game would then quit pygame under our window.

    Args:
        name: A registered id, `PLE/Game-v0`, `module:Id` or `file.py:Class`.
        options: The environment's arguments.
        code: The module that either of the last two names.
    """

    def __init__(self, name: str, options: Mapping[str, Any], code: NamedCode | None) -> None:
        self.name = name
        self.options = options
        self.named = code
        self.code = UserCode(code.gathered, {ROLE: code.home}, seed=0) if code else None
        if self.code:
            self.code.reads.runs_at_home = True
        self.is_users = bool(code and code.gathered.sources)  # and not an installed library's
        self.networks = 0  # that have played it
        self.first_trial: bytes | None = None  # with which later ones are compared
        self.idle: list[Env[Any, Any]] = []  # none of which draws
        self.is_known = False  # to leave the global generators alone; found as one is made

    def make(self, draws: bool = False) -> Made:
        """A new instance, without a time limit. One that `draws` can be asked to render."""
        gymnasium = import_extra("gymnasium", "gym")
        options = deepcopy(dict(self.options))
        steps = options.pop("max_episode_steps", None)
        if draws and self._takes_render_mode:
            options["render_mode"] = "rgb_array"
        with self.reporting("as it was made"), warnings.catch_warnings(action="ignore"):
            if self.name.startswith(PLE_PREFIX):
                made = self._of_ple(options)
            elif self.code:
                with offscreen(), self.scope(Randomness(0)):
                    made = self.noting_reads(partial(self._of_module, gymnasium, options))
            else:
                made = self._registered(gymnasium, self.name, options)
        return made._replace(steps=steps or made.steps)

    def take(self, draws: bool) -> "Env[Any, Any]":
        """An idle instance, or else a new one. Append it to `idle` once it is done with."""
        if not draws:
            with suppress(IndexError):
                return self.idle.pop()
        return self.make(draws).env

    @contextmanager
    def scope(self, randomness: Randomness | None) -> Iterator[None]:
        """Gives the environment its own modules and folder, and lends it the global generators.

        Those go on from `randomness`. Without that, the caller seeds them for each episode.
        """
        with ExitStack() as stack:
            if not self.is_known:
                stack.enter_context(randomness.owned() if randomness else borrowed_generators())
            # Until it has been made, its module may turn out to be the user's.
            if self.code and self.named and (self.is_users or randomness):
                require_video_mode()
                stack.enter_context(self.code.modules.active())
                stack.enter_context(chdir(self.named.home))
            yield

    def noting_reads(self, call: Callable[[], Returned]) -> Returned:
        """Makes a call, and refuses to go on if it read a file that is no longer as it was."""
        if not self.code:
            return call()
        result = self.code.reads.call(call)
        self.code.reads.require_steady()
        return result

    @contextmanager
    def reporting(self, when: str) -> Iterator[None]:
        """Turns whatever the environment raises into one message."""
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name} raised {described(error)} {when}") from error

    @cached_property
    def _takes_render_mode(self) -> bool:
        """One that does not may simply draw whenever it is asked to."""
        env = self.take(draws=False)
        is_registered = ".py:" not in self.name
        parameters = inspect.signature(type(env.unwrapped if is_registered else env)).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        return takes_any or "render_mode" in parameters

    def _of_ple(self, options: Mapping[str, Any]) -> Made:
        game = self.name.removeprefix(PLE_PREFIX).removesuffix("-v0")
        if game in _OTHER_PLE_GAMES:
            raise InputError(f"{self.name} cannot be played here: {_OTHER_PLE_GAMES[game]}")
        names = [f"{PLE_PREFIX}{each}-v0" for each in PLE_GAMES]
        if self.name not in names:
            raise InputError(unknown("PLE game", self.name, names))
        self.is_known = True
        with offscreen():
            return Made(ple_patch("ple_games").PleGame(game, **options))

    def _of_module(self, gymnasium: Any, options: dict[str, Any]) -> Made:
        assert self.named
        module = import_module(self.named.module)
        if not self.is_known:  # or the first instance would follow on from what the import drew
            seed_generators(0)
        file, _, name = self.name.partition(":")
        if not file.endswith(".py"):
            return self._registered(gymnasium, name, options)
        kind: Any = getattr(module, name, None)
        if gymnasium.Env not in getattr(kind, "__mro__", ()):
            classes = inspect.getmembers(module, inspect.isclass)
            own = [key for key, each in classes if issubclass(each, gymnasium.Env)]
            raise InputError(f"{file}: {unknown('subclass of gymnasium.Env', name, own)}")
        return Made(kind(**options))

    def _registered(self, gymnasium: Any, name: str, options: Mapping[str, Any]) -> Made:
        try:
            env = gymnasium.make(name, max_episode_steps=-1, disable_env_checker=True, **options)
        except gymnasium.error.Error as error:
            raise InputError(f"{self.name}: {error}") from None
        spec = gymnasium.spec(env.unwrapped.spec.id)
        self.is_known = type(env.unwrapped).__module__.startswith("gymnasium.")
        if isinstance(env, gymnasium.wrappers.OrderEnforcing):  # it only takes time
            env = env.env
        return Made(env, spec.max_episode_steps, spec.reward_threshold)
