# NEAT and DQN on the same unseen courses.
title: NEAT and DQN on the same unseen courses
arms: # all train on random heights or the paper's scenarios, and none on easy or medium
  - {experiment: paper, seeds: 20}
  - {experiment: immortal, seeds: 20}
  - {experiment: dqn-state, seeds: 5}
  - {experiment: dqn-pixels-small, seeds: 2}
  - {name: dqn-pixels (cut short), experiment: dqn-pixels, seeds: 1, set: {generations: 4}}
conditions: # with one height there is only one course
  - {episodes: 1, set: {level: easy, pipes: 1000}, columns: {mean_score: Easy}}
  - {episodes: 1, set: {level: medium, pipes: 1000}, columns: {mean_score: Medium}}
  - {episodes: 20, set: {level: hard, pipes: 1000}, columns: {mean_score: Hard}}
notes:
  - A score is the mean number of pipes, and play stops at 1,000.
  - Li reports 92.3 on the hardest level, in a different version of the game.
