# Balance two poles for 100,000 steps, which is over half an hour.
extends: gymnasium
env: poles.py:DoublePole
env_options: {max_episode_steps: 100000}
solved_at: 100000
observation_names: [cart_position, cart_speed, long_angle, long_spin, short_angle, short_spin]
action_names: [force]
scenarios: [{seed: 0}] # every episode starts alike
stop_when_passing: 1
neat_config: double-pole.ini
generations: 100
