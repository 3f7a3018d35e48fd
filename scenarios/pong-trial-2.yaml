# Pong trial 2: adds a reward for moving little.
extends: pong-trial-1
fitness: harness.games.pong.fitness:trial_2
