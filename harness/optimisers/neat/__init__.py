"""NEAT, through neat-python."""

from harness.optimisers.neat.optimiser import NeatSettings

__all__ = ["NeatSettings"]
