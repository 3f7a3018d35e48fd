# DQN on the same sensors as immortal.
game: flappy
course: authors
sensors: [offset, speed, distance, thrusting, gap_height]
threshold: 0 # flap when flapping has the higher Q-value
scenarios: # the validation courses that choose the champion
  - {pipes: 500}
generations: 12
dqn:
  round_steps: 5000
  hidden: [32, 32]
  rewards: {alive: 0.1, point: 1.0, crash: -1.0}
  gamma: 0.98
  n_steps: 5
  learning_rate: 1e-3
  batch_size: 128
  buffer_size: 100000
  learning_starts: 2000
  train_freq: 4
  target_update_interval: 500
  exploration_steps: 30000
  exploration_final_eps: 0.02
  exploration_action_chance: 0.08 # how often a random action is a flap
