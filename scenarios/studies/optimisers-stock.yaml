# Is NEAT needed? Each optimiser may play the same number of networks.
experiment: immortal-stock
seeds: 30
set: {networks: 30000}
grid:
  optimiser: [neat, random, cma]
