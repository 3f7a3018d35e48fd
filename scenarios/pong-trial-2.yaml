# Pong trial 2: adds a reward for moving little.
extends: pong-trial-1
fitness: harness.optional.pong.fitness:trial_2
