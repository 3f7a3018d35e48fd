name: dqn-state
game: flappy
sensors: [offset, speed, distance, thrusting, gap_height]
threshold: 0.0
course: authors
opening: 100
scenarios:
- {weight: 1.0, pipes: 500, until: point}
engine: fast
generations: 2
seed: 0
validation_draws: 10
dqn:
  round_steps: 40
  hidden: [2]
  rewards: {alive: 0.1, point: 1.0, crash: -1.0}
  gamma: 0.98
  n_steps: 5
  learning_rate: 0.001
  batch_size: 128
  buffer_size: 100000
  learning_starts: 30
  train_freq: 4
  target_update_interval: 500
  exploration_steps: 30000
  exploration_final_eps: 0.02
  exploration_action_chance: 0.08
