"""Flappy Bird, as the PyGame Learning Environment plays it."""

from harness.games.flappy.game import Flappy

GAME = Flappy
