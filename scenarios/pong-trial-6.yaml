# Pong trial 6: adds a charge for staying at a wall.
extends: pong-trial-5
fitness: harness.optional.pong.fitness:trial_6
