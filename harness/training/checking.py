"""Checks by playing that a run's code, its data and its libraries are still what they were.

Whatever has changed, it matters only if it changes a number, and that is what is looked at.
"""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.config.experiment import Experiment
from harness.config.functions import Function, LoadedFunctions
from harness.core.game import Scenario
from harness.core.history import Generation
from harness.core.results import Individual
from harness.core.rollouts import engine_for, outcomes_of
from harness.core.trainer import Trainer
from harness.errors import ChangedError
from harness.runs.champion import Champion
from harness.runs.flocks import Flock, read_flocks
from harness.runs.formats import is_repeated, read_checkpoint, read_history, read_run
from harness.training.building import build_scorer, build_trainer, library_versions

REPLAY_SECONDS = 5.0  # a run that takes no longer is replayed whole


def not_repeated(experiment: Experiment, folder: Path, what: str) -> ChangedError:
    """The refusal for a run in which `what` no longer gets the numbers that were stored."""
    before = read_run(folder).versions
    now = library_versions(experiment)
    gone = [f"{name} {before[name]}" for name in before if before[name] != now.get(name)]
    new = [f"{name} {now[name]}" for name in now if before.get(name) != now[name]]
    versions = f" It ran with {', '.join(gone)}; this is {', '.join(new)}." if gone and new else ""
    return ChangedError(
        f"{folder} does not repeat: {what} now gets other numbers. Some data or a library has "
        f"changed, or the code draws numbers that do not follow the seed.{versions} Put back what "
        "changed and run the same command again, or choose another --out"
    )


def require_repeats(experiment: Experiment, folder: Path, seconds: float) -> None:
    """Plays a saved run again, and refuses it unless it gets the stored numbers.

    It is trained from the start for so many `seconds`, and for at least one generation. If that is
    not all of it, some of its stored networks are played too. Nothing is written.
    """
    replay = _Replay(experiment, folder)
    replay.train(seconds)
    if replay.is_whole:
        return
    flocks = _samples(experiment, folder)
    for flock in flocks:
        if not _plays_alike(experiment, flock):
            raise not_repeated(experiment, folder, f"generation {flock.generation}")
    if _has_own_pure_fitness(experiment, folder) and not all(map(replay.scores_alike, flocks)):
        replay.train(math.inf)  # it may only be that the function draws random numbers


def _has_own_pure_fitness(experiment: Experiment, folder: Path) -> bool:
    """Whether the user's function can score a network without all those that came before it."""
    checkpoint = read_checkpoint(folder)
    if not checkpoint or checkpoint.hidden_state or isinstance(experiment.combine, Function):
        return False
    return "fitness" in experiment.codes


class _Replay:
    """A saved run, trained again by a fresh import of its functions."""

    def __init__(self, experiment: Experiment, folder: Path) -> None:
        self.experiment = experiment
        self.folder = folder
        self.history = read_history(folder)
        self.functions = LoadedFunctions(experiment.functions, experiment.seed)
        self.trainer = build_trainer(experiment, self.functions)

    @property
    def is_whole(self) -> bool:
        return len(self.trainer.history) == len(self.history)

    def train(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds

        def compare(generation: Generation, _: int) -> bool:
            record = generation.record
            ends_sooner = self.trainer.ending and not self.is_whole
            if ends_sooner or not is_repeated(self.history[record.generation - 1], record):
                raise not_repeated(self.experiment, self.folder, f"generation {record.generation}")
            return time.monotonic() > deadline

        self.trainer.run(len(self.history), [compare])

    def scores_alike(self, flock: Flock) -> bool:
        scenarios = self.trainer.curriculum.scenarios(flock.generation)
        policies = {player.key: player.policy for player in flock.players}
        with self.functions.running(flock.generation):
            scored = build_scorer(self.experiment, self.functions).score(scenarios, policies)
        return [network.fitness for network in scored] == [
            player.fitness for player in flock.players
        ]


def _samples(experiment: Experiment, folder: Path) -> list[Flock]:
    """The last generation, the champion, and the networks with the best and the longest episode.

    Those two have got furthest into the game, to whatever it reads only late.
    """
    champion = Champion.load(folder)
    network = champion.network().pruned()
    flocks = list(read_flocks(folder, experiment.game))
    alone = [flock._replace(players=[player]) for flock in flocks for player in flock.players]
    if not alone:
        return []
    champions = [flock for flock in alone if flock.players[0].policy == network]
    best = max(alone, key=lambda flock: max(result.score for result in flock.players[0].results))
    longest = max(
        alone, key=lambda flock: max(result.frames for result in flock.players[0].results)
    )
    samples = [flocks[-1]]
    for flock in (*champions[:1], best, longest):
        [player] = flock.players
        if not any(
            player in sample.players for sample in samples if sample.scenarios == flock.scenarios
        ):
            samples.append(flock)
    return samples


def _plays_alike(experiment: Experiment, flock: Flock) -> bool:
    play = engine_for(experiment.game, flock.scenarios, experiment.plan.engine)
    played = play([player.policy for player in flock.players])
    return all(
        [(outcome.score, outcome.frames) for outcome in outcomes] == list(player.results)
        for player, outcomes in zip(flock.players, played, strict=True)
    )


class _Held(NamedTuple):
    """One network as it played, with what the user's fitness function made of each outcome."""

    network: Individual
    scenarios: Sequence[Scenario]
    fitness: Sequence[float] | None


class Witness:
    """An observer that holds one network, so that `check` sees a change made during the run."""

    def __init__(self, trainer: Trainer, functions: LoadedFunctions) -> None:
        self.scorer = trainer.scorer
        self.functions = functions
        self.latest: Generation | None = None
        self.held: _Held | None = None

    def __call__(self, generation: Generation, _: int) -> None:
        self.latest = generation
        self.held = self.held or self._fittest(generation)

    def check(self) -> None:
        """Plays it again. From then on it holds the fittest of the latest generation."""
        if not self.held or not self.latest:
            return
        network, scenarios, fitness = self.held
        outcomes = outcomes_of(self.scorer.game, scenarios, network.policy, self.scorer.engine)
        plays_alike = list(outcomes) == list(network.outcomes)
        if not plays_alike or self._fitness(network) not in (None, fitness):
            raise ChangedError(
                "the run no longer repeats: a network has played the same episodes again, and got "
                "other numbers. Either some data has been changed (put it back, and resume), or "
                "the code keeps something from earlier episodes, such as a speed in a global "
                "variable, or draws numbers that do not follow the seed"
            )
        self.held = self._fittest(self.latest)

    def _fittest(self, generation: Generation) -> _Held:
        fittest = generation.ranked[0]
        return _Held(fittest, generation.scenarios, self._fitness(fittest))

    def _fitness(self, network: Individual) -> list[float] | None:
        """Each outcome's fitness. None if the function has state, which a call would change."""
        if self.functions.has_remembered():
            return None
        with self.functions.running(0):
            return list(map(self.scorer.fitness, network.outcomes))
