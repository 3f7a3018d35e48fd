# The quick recipe beside random search and CMA-ES, which have no biases either.
title: Three optimisers on two poles
experiment: quick.yaml
seeds: 120
grid:
  optimiser: [neat, random, cma]
