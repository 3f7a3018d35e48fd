name: paper
game: flappy
sensors: [bird_y, gap_bottom, gap_centre]
threshold: 0.4
course: authors
opening: 100
scenarios:
- weight: 1.0
  gaps: [25, 25, 25]
  until: point
- weight: 2.0
  gaps: [25, 105, 25]
  until: point
- weight: 6.0
  gaps: [25, 185, 25]
  until: point
fitness: {function: 'long.py:fitness'}
neat_config: neat.ini
engine: fast
generations: 2
seed: 0
validation_draws: 10
