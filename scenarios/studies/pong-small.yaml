# Pong recipes with a smaller ball and paddles.
title: Pong recipes with a smaller ball and paddles
seeds: 10
arms:
  - {experiment: pong-trial-5}
  - {experiment: pong-trial-6}
baselines: true
full: true # so that the costs are those of whole runs
measure: hit_rate
measures:
  [win_rate_1, win_rate_5, win_rate_10, paddle_travel, shaking, edge_hugging, frames, cpu_seconds]
notes:
  - Each champion plays 20 matches at each of the ten difficulties.
