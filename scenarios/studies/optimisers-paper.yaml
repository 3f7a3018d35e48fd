# Is NEAT needed? Each optimiser may play the same number of networks.
experiment: paper
seeds: 100
set: {networks: 1200}
grid:
  optimiser: [neat, random, cma]
