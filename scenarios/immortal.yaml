# Adds deadly pipes until a proof finds no more.
# The paper's method carried to its end: whenever a genome passes every scenario, add a sequence
# of pipes that kills it. The run stops when the search proves that there is none.
extends: paper
sensors: [offset, speed, distance, thrusting, gap_height]
threshold: 0.5
scenarios:
  - {gaps: [25, 25, 25], until: behind}
  - {gaps: [25, 105, 25], until: behind}
  - {gaps: [25, 185, 25], until: behind}
fitness:
  function: harness.games.flappy.fitness:survival
counterexamples: {keep: 40, per_generation: 3, restart_after: 60}
neat_config: immortal.ini
generations: 2000
