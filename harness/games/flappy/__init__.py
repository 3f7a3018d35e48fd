"""Flappy Bird, as the PyGame Learning Environment plays it."""

# The compiled code is loaded with the package, so that its cache sees a constant being patched.
from harness.games.flappy.game import Flappy

__all__ = ["Flappy"]
