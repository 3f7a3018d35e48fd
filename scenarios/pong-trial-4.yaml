# Trial 4 adds two outputs, and a reward for predicting the ball with them.
extends: pong-trial-3
predicts: true
fitness: harness.games.pong.fitness:trial_4
neat_config: pong-predicting.ini
