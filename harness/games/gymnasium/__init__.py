"""Any Gymnasium environment: a registered one, one of PLE's games, or the user's own class."""

from harness.games.gymnasium.game import Gymnasium

GAME = Gymnasium
