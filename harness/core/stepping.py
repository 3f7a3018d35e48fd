"""Plays any policy one frame at a time."""

from functools import cached_property
from typing import Any

import numpy as np

from harness.core.formula import Program
from harness.core.game import Episode, Game, Outcome, Scenario
from harness.core.policy import Policy, reset


def play_frame(game: Game, episode: Episode, policy: Policy) -> None:
    """Shows the policy the game's sensors, and plays its move."""
    _play_frame(episode, policy, game.inputs.program)


def play_out(game: Game, episode: Episode, policy: Policy) -> Outcome:
    """Plays a new episode to its end."""
    sensors = game.inputs.program
    reset(policy)
    while not episode.over:
        _play_frame(episode, policy, sensors)
    return episode.outcome()


def _play_frame(episode: Episode, policy: Policy, sensors: Program) -> None:
    see = getattr(policy, "see_episode", None)
    episode.act(policy(see(episode) if see else sensors.read(episode.quantities())))


class Traced:
    """Gives an outcome its `trace`, by playing the episode again if that is asked for."""

    source: tuple[Game, Scenario, Policy]

    @cached_property
    def trace(self) -> np.recarray[Any, Any]:
        """A row a frame: the quantities that the policy saw, then the `score` after its move."""
        game, scenario, policy = self.source
        episode = game.start(scenario)
        inputs = game.inputs
        sensors = inputs.program
        rows = []
        reset(policy)
        while not episode.over:
            seen = tuple(episode.quantities())
            _play_frame(episode, policy, sensors)
            rows.append((*seen, episode.score))
        titles = inputs.aliases  # NumPy's word for a field's second name
        score = "score_so_far" if "score" in (*inputs.quantities, *titles.values()) else "score"
        fields = [(titles[name], name) if name in titles else name for name in inputs.quantities]
        return np.rec.array(rows, [(field, float) for field in (*fields, score)])
