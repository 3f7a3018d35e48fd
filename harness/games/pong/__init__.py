"""Pong, as the paper that tried six fitness functions on it describes the game."""

from harness.games.pong.game import Pong

GAME = Pong
