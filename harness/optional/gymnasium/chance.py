"""Plays a game that has shown no chance once, instead of once for each seed."""

from collections.abc import Sequence
from typing import Any

from harness.core.policy import Policy
from harness.core.rollouts import PlayAll
from harness.optional.gymnasium.episode import Outcome, Reset


def play_once(
    play_all: PlayAll, scenarios: Sequence[Reset], policies: Sequence[Policy]
) -> Sequence[Sequence[Any]]:
    """Plays each policy on one seed. As chance may come late, the longest game tries another."""
    firsts = list({scenario.steps: scenario for scenario in reversed(scenarios)}.values())
    places = {scenario.steps: place for place, scenario in enumerate(firsts)}
    others = [scenario for scenario in scenarios if scenario not in firsts]
    if not others:
        return play_all(scenarios, policies)
    played: Sequence[Sequence[Any]] = play_all(firsts, policies)
    second = max(others, key=lambda scenario: scenario.steps or float("inf"))
    seconds = [outcomes[places[second.steps]] for outcomes in played]
    longest = max(range(len(policies)), key=lambda index: seconds[index].frames)
    [[again]] = play_all([second], [policies[longest]])
    if not _is_same_episode(again, seconds[longest]):
        return play_all(scenarios, policies)
    return [[outcomes[places[scenario.steps]] for scenario in scenarios] for outcomes in played]


def _is_same_episode(one: Any, other: Outcome) -> bool:
    return bool(one == other and one.last_observation == other.last_observation)
