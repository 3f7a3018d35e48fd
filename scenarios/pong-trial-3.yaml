# Pong trial 3: adds the points scored.
extends: pong-trial-2
fitness: harness.games.pong.fitness:trial_3
