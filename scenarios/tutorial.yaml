# The set-up that most tutorials share.
# It suits the three-input INI files that were written for them.
game: flappy
course: authors
sensors:
  - {label: height, formula: bird_y}
  - {label: to gap top, formula: abs(bird_y - gap_top)}
  - {label: to gap bottom, formula: abs(bird_y - gap_bottom)}
threshold: 0.5
scenarios: # a new random course each generation
  - {pipes: 100}
fitness: {function: "harness.games.flappy.fitness:tutorial", frame: 0.1, pipe: 5, crash: -1}
champion: validation
neat_config: tutorial.ini
generations: 20
