name: gymnasium
game: gymnasium
env: MountainCar-v0
env_options: {max_episode_steps: 20}
sensors: [obs_0, obs_1]
one_output: false
scenarios:
- {weight: 1.0}
- {weight: 1.0}
- {weight: 1.0}
fitness: {function: 'harness.games.gymnasium.fitness:episode_return'}
neat_config: neat.ini
engine: fast
generations: 2
seed: 0
validation_draws: 1
