# Pong trial 4: adds a reward for predicting.
# Two more outputs make the prediction.
extends: pong-trial-3
predicts: true
fitness: harness.optional.pong.fitness:trial_4
neat_config: pong-predicting.ini
