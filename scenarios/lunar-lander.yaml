# Gymnasium's LunarLander. Needs the box2d extra.
# A mean return of 200 solves it.
extends: gymnasium
env: LunarLander-v3
observation_names: [x, y, x_speed, y_speed, angle, spin, left_leg_down, right_leg_down]
action_names: [nothing, left engine, main engine, right engine]
scenarios: # cut short, since a lander that hovers teaches little
  - {steps: 400}
  - {steps: 400}
  - {steps: 400}
  - {steps: 400}
neat_config: lunar-lander.ini
generations: 60
