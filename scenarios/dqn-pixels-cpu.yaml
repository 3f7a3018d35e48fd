# Li's network, with settings that learn on one CPU core.
# They were chosen on seeds 1000 and 1001.
extends: dqn-pixels
generations: 16
dqn:
  round_steps: 10000
  rewards: {alive: 0.1, point: 1, crash: -1}
  gamma: 0.95
  learning_rate: 1.5e-4
  train_freq: 8
  target_update_interval: 600
  exploration_steps: 30000
  exploration_final_eps: 0.15 # this high, it keeps crashes in the small buffer
