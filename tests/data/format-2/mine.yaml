title: Mine
arms:
  - {experiment: paper, seeds: 1, set: {generations: 2, pop_size: 6, elitism: 1}}
conditions:
  - {episodes: 2, set: {pipes: 50}, columns: {mean_score: Mean}}
