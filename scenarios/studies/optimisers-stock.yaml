# Is NEAT needed on PLE's own closer pipes?
# Each optimiser may play the same number of networks.
experiment: immortal-stock
seeds: 500
set: {networks: 30000}
grid:
  optimiser: [neat, random, cma]
