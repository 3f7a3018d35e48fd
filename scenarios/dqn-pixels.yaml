# DQN on a picture of the screen, at Li's size.
# The network, rewards and discount of Li, "Deep Reinforcement Learning for 2D Flappy Bird Game",
# for its 300,000 updates. The paper gives none of the other values.
extends: dqn-state
sensors: []
scenarios:
  - {pipes: 100}
generations: 300
dqn:
  round_steps: 1000
  vision: {side: 186, frames: 5, convolutions: [[16, 16, 8], [128, 8, 8]]} # filters, size, stride
  hidden: [512]
  rewards: {alive: 1.2, point: 0, crash: -0.2}
  gamma: 0.85
  n_steps: 1
  learning_rate: 1e-4
  batch_size: 32
  buffer_size: 20000 # 3.5 GB
  learning_starts: 1000
  train_freq: 1
  target_update_interval: 1000
