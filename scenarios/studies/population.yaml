# Are 30 genomes enough?
# The paper argues that they are. Elites stay at 60% of the population.
seeds: 100
arms:
  - name: 30 genomes
  - name: 10 genomes
    set: {pop_size: 10, elitism: 6}
  - name: 100 genomes
    set: {pop_size: 100, elitism: 60}
