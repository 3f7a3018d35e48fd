# Pong trial 1: fitness is the share of balls returned.
# The trials are those of the Pong paper.
game: pong
sensors: [paddle_y, ball_x, ball_y, ball_vx, ball_vy]
ball: 60
paddle: 150
scenarios: # whole matches, with new serves each generation
  - {difficulty: 1}
  - {difficulty: 5}
  - {difficulty: 10}
fitness: harness.optional.pong.fitness:trial_1
neat_config: pong.ini
generations: 50
validation_draws: 5
