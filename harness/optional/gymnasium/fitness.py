"""The shipped fitness function."""

from harness.optional.gymnasium.episode import Outcome


def episode_return(outcome: Outcome) -> float:
    """The sum of the episode's rewards."""
    return outcome.score
