name: immortal
game: flappy
sensors: [offset, speed, distance, thrusting, gap_height]
threshold: 0.5
course: authors
opening: 100
scenarios:
- weight: 1.0
  gaps: [25, 25, 25]
  until: behind
- weight: 1.0
  gaps: [25, 105, 25]
  until: behind
- weight: 1.0
  gaps: [25, 185, 25]
  until: behind
fitness: {function: 'harness.games.flappy.fitness:survival'}
neat_config: neat.ini
engine: fast
generations: 4
seed: 1
stop_when_passing: 5
validation_draws: 10
counterexamples: {keep: 40, per_generation: 3, restart_after: 60}
