"""`evaluate`: scores a champion on scenarios that training never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.champion import Champion
from harness.errors import InputError, require_between, unknown
from harness.experiments.loading import options_layer
from harness.games.base import Game, Outcome
from harness.games.trial import STANDARD_EPISODES
from harness.runs.places import open_champion
from harness.seeds import MAX_SEED, Stream

MAX_EPISODES = 100_000


@dataclass(frozen=True)
class Evaluation:
    game: Game
    episodes: Sequence[Outcome]
    summary: Mapping[str, Any]

    @property
    def mean_score(self) -> float:
        return float(self.summary["mean_score"])

    def as_data(self) -> dict[str, Any]:
        episodes = [outcome._asdict() for outcome in self.episodes]
        return {**self.game.as_data(), **self.summary, "episodes": episodes}


def evaluate(
    champion: str | Path | Champion | None = None,
    *,
    episodes: int = STANDARD_EPISODES,
    seed: int = 0,
    engine: str = "fast",
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Evaluation:
    """`options` and `settings` are keys of the game or a scenario, such as `course` or `gaps`."""
    chosen = open_champion(champion)
    game, scenario_options = apply_options(chosen.game, settings, options)
    game.check_engine(engine)
    require_between("--episodes", episodes, 1, MAX_EPISODES)
    require_between("--seed", seed, 0, MAX_SEED)
    trials = game.trials(Stream.TEST, seed, episodes, scenario_options)
    outcomes = game.referee(trials, engine)(chosen.policy)
    return Evaluation(game, outcomes, game.summarise(outcomes))


def apply_options(
    game: Game, settings: Mapping[str, Any] | None, options: Mapping[str, Any]
) -> tuple[Game, dict[str, Any]]:
    """The game with its own keys changed, and the remaining options. None means left out."""
    given, _ = options_layer(settings, **options)
    own = set(game.key_names()) - {"sensors"}  # a network is wired to its sensors
    valid = own | set(game.scenario_type.key_names()) - {"weight"}
    for key in given.keys() - valid:
        raise InputError(f"options for {game.name}: {unknown('option', key, valid)}")
    changed = game.changed({key: given[key] for key in given if key in own})
    return changed, {key: given[key] for key in given if key not in own}
