"""What a game may add to `Game`, each for one feature. For pictures, see `art.py`."""

from collections.abc import Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    NamedTuple,
    Protocol,
    runtime_checkable,
)

from harness.core.game import Game, Outcome, Scenario
from harness.core.policy import Policy
from harness.core.proof import NoProofError, Progress, Proof

if TYPE_CHECKING:
    from gymnasium import Env


@runtime_checkable
class Provable(Protocol):
    """For a game with so few states that all can be searched. It gives `prove`."""

    def prove(self, policy: Policy, progress: Progress | None = None) -> Proof:
        """Settles whether any scenario at all defeats the policy."""

    def counterexample(self, policy: Policy, choice: int) -> Scenario | None:
        """A scenario that the policy fails, picked by `choice`. None proves that there is none."""


@runtime_checkable
class HasEnvironment(Protocol):
    """For a game that an optimiser can play by itself, as in reinforcement learning."""

    def environment(self, pixels: int | None, rewards: Mapping[str, float]) -> "Env[Any, Any]":
        """A Gymnasium environment with two actions and no time limit.

        It shows the sensors, or square pictures whose side is `pixels`. A network that has learnt
        there takes the second action when its output is at least 0.
        """


@runtime_checkable
class HasBestFailures(Protocol):
    """For a game whose shipped fitness functions each give one value to all that pass a scenario.

    A study can then end a run that has solved, unless one of these failures is fitter.
    """

    def best_failures(self, scenario: Any, passed: Any) -> Sequence[Outcome]:
        """Outcomes such that no real failure is fitter than them all, by any shipped function.

        `passed` is the outcome of passing the scenario.
        """


class Baseline(NamedTuple):
    """A policy that was not trained, with the game as it is wired for that policy."""

    name: str
    game: Game
    policy: Policy
    note: str = ""


@runtime_checkable
class HasBaselines(Protocol):
    """For a game that has untrained players, which a study can show beside the trained ones."""

    def baselines(self) -> Sequence[Baseline]: ...


def provable(game: Game) -> Provable:
    """The same game, if it can be searched. If not, it raises `NoProofError`."""
    if not isinstance(game, Provable):
        raise NoProofError(f"{game.title} has no finite set of states to search")
    return game
