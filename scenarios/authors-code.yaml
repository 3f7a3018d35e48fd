# The paper as its authors' program ran it.
# Only what differs from their text is here.
extends: paper
breeding: 0.92 # the version of neat-python that they ran
sensors: [bird_y, gap_bottom, half_opening]
scenarios: # a late reset shifts the weights by one scenario
  - {gaps: [25, 25, 25], weight: 2}
  - {gaps: [25, 105, 25], weight: 6}
  - {gaps: [25, 185, 25], weight: 1}
fitness:
  function: harness.games.flappy.fitness:authors_code
  alpha: 1.0
  beta: 1.0
  gamma: 0.08
  td_max: 195
