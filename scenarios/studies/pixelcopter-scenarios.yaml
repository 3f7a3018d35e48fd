# Are three fixed scenarios enough in Pixelcopter?
# It is the question of Cordeiro et al., on another game.
experiment: pixelcopter
seeds: 100..149
measure: unseen_score
arms:
  - name: three fixed
    set:
      scenarios: [{seed: 1, steps: 150}, {seed: 2, steps: 150}, {seed: 3, steps: 150}]
  - name: three random
