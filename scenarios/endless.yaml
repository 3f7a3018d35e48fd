# A new random course each generation.
# The experiment of the article "Evolving neural networks to play Flappy Bird".
game: flappy
course: authors
sensors: [height, speed, distance, offset, gap_size]
threshold: 0.5
scenarios: # a new random course each generation, the same for every bird
  - {pipes: 20}
fitness:
  function: harness.games.flappy.fitness:pipes
neat_config: endless.ini
generations: 100
stop_when_passing: 20
