# Is NEAT needed for the paper's task?
# Each optimiser may play the same number of networks.
experiment: paper
seeds: 100
set: {networks: 1200}
grid:
  optimiser: [neat, random, cma]
