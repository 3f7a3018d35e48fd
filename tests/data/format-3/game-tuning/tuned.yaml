name: tuned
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
neat_config: tuned.ini
engine: fast
generations: 1
validation_draws: 1
