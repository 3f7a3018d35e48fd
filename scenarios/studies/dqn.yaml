# NEAT and DQN on the same unseen courses.
title: NEAT and DQN on the same unseen courses
arms: # all train on random heights or the paper's scenarios, and none on easy or medium
  - {experiment: paper, seeds: 20}
  - {experiment: immortal, seeds: 20}
  - {experiment: dqn-state, seeds: 5}
  - {experiment: dqn-pixels-small, seeds: 2}
  - {name: dqn-pixels (cut short), experiment: dqn-pixels, seeds: 1, set: {generations: 4}}
baselines: true
full: true # so that the costs are those of whole runs
measures: [frames, cpu_seconds]
test: # with one height there is only one course
  - {level: hard}
  - {level: medium, episodes: 1}
  - {level: easy, episodes: 1}
notes:
  - Li reports 92.3 on the hardest level, in a different version of the game.
