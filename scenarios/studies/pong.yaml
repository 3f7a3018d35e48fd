# Pong recipes on the same unseen serves.
title: Pong recipes on the same unseen serves
seeds: 10
arms:
  - {experiment: pong-trial-1}
  - {experiment: pong-trial-2}
  - {experiment: pong-trial-3}
  - {experiment: pong-trial-4}
  - {experiment: pong-minimal}
  - {experiment: pong-aim}
  - {experiment: pong-fast-balls}
baselines: true
full: true # so that the costs are those of whole runs
measure: hit_rate
measures:
  [win_rate_1, win_rate_5, win_rate_10, paddle_travel, shaking, edge_hugging, frames, cpu_seconds]
notes:
  - Each champion plays 20 matches at each of the ten difficulties.
