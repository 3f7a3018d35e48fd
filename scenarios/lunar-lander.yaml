# Gymnasium's LunarLander. Needs the box2d extra.
# A return of 200 passes.
extends: gymnasium
env: LunarLander-v3
scenarios: # cut short, since a lander that hovers teaches little
  - {steps: 400}
  - {steps: 400}
  - {steps: 400}
  - {steps: 400}
neat_config: lunar-lander.ini
generations: 60
