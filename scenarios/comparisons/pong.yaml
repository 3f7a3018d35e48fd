# Pong recipes on the same unseen serves.
title: Pong recipes on the same unseen serves
arms:
  - {experiment: pong-trial-1, seeds: 10}
  - {experiment: pong-trial-2, seeds: 10}
  - {experiment: pong-trial-3, seeds: 10}
  - {experiment: pong-trial-4, seeds: 10}
  - {experiment: pong-minimal, seeds: 10}
  - {experiment: pong-aim, seeds: 10}
  - {experiment: pong-fast-balls, seeds: 10}
conditions:
  - episodes: 20
    columns:
      hit_rate: Hit rate
      win_rate_1: Wins at 1
      win_rate_5: Wins at 5
      win_rate_10: Wins at 10
      paddle_travel: Travel
      shaking: Shaking
      edge_hugging: At a wall
notes:
  - Each champion plays 20 matches at each of the ten difficulties.
