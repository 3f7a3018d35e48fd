name: gymnasium
game: gymnasium
env: steer.py:Steer
env_options: {}
env_digest: 18e9091cbc560307
sensors: [obs_0]
one_output: false
scenarios:
- {weight: 1.0}
- {weight: 1.0}
- {weight: 1.0}
fitness: {function: 'harness.games.gymnasium.fitness:episode_return'}
neat_config: neat.ini
engine: fast
generations: 1
seed: 0
validation_draws: 1
