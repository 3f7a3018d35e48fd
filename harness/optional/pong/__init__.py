"""Pong, as the paper that tried six fitness functions on it describes the game."""

# The compiled code is loaded with the package, so that its cache sees a constant being patched.
from harness.optional.pong.game import Pong

__all__ = ["Pong"]
