"""NEAT, through neat-python."""

from harness.optimisers.neat.settings import NeatSettings

__all__ = ["NeatSettings"]
