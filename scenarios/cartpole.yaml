# Gymnasium's CartPole.
# A mean return of 475 solves it.
extends: gymnasium
env: CartPole-v1
observation_names: [cart_position, cart_speed, pole_angle, pole_spin]
action_names: [left, right]
stop_when_passing: 10
