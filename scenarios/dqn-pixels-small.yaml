# DQN on a picture small enough for a laptop.
extends: dqn-state
sensors: []
scenarios:
  - {pipes: 100}
generations: 16
dqn:
  round_steps: 10000
  vision: {side: 42, frames: 3, convolutions: [[16, 6, 3], [32, 3, 2]]} # filters, size, stride
  hidden: [128]
  learning_rate: 4e-4
  batch_size: 32
  learning_starts: 5000
  target_update_interval: 1000
  exploration_steps: 50000
