# Pong trial 3: adds the points scored.
extends: pong-trial-2
fitness: harness.optional.pong.fitness:trial_3
