# Gymnasium's CartPole.
# A return of 475 passes.
extends: gymnasium
env: CartPole-v1
stop_when_passing: 10
