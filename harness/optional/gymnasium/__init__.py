"""Any Gymnasium environment: a registered one, one of PLE's games, or the user's own class."""

from harness.optional.gymnasium.game import Gymnasium

__all__ = ["Gymnasium"]
