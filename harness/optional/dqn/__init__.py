"""Deep Q-learning, through stable-baselines3, which is imported only when it is used."""

from harness.optional.dqn.settings import DqnSettings

__all__ = ["DqnSettings"]
