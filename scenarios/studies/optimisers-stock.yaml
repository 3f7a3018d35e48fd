# Is NEAT needed? Each optimiser may play the same number of networks.
experiment: immortal-stock
seeds: 10
set: {networks: 60000}
grid:
  optimiser: [neat, random, cma]
