# Cordeiro et al. 2019, as its text describes it.
# The course is the one that its authors played.
game: flappy
course: authors
sensors: [bird_y, gap_bottom, gap_centre]
threshold: 0.4
scenarios: # the middle gap lies 0, 80 and 160 pixels below its neighbours
  - {gaps: [25, 25, 25], weight: 1}
  - {gaps: [25, 105, 25], weight: 2}
  - {gaps: [25, 185, 25], weight: 6}
fitness:
  function: harness.games.flappy.fitness:paper
  alpha: 1.0
  beta: 1.0
  gamma: 0.08
  td_max: 195
neat_config: paper.ini
generations: 100
