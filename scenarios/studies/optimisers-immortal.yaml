# Is NEAT needed to find an immortal bird?
# Each optimiser may play the same number of networks.
experiment: immortal
seeds: 100
set: {networks: 6000}
grid:
  optimiser: [neat, random, cma]
