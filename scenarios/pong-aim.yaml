# Pong: fast rallies, with a sensor for the aim.
# An attack on difficulty 10. That opponent misses only after a hundred hits or more, so these
# short rallies start at the speeds that a match takes minutes to reach. `aim` is where the ball
# would arrive if there were no walls; the network has to work out the bounces.
extends: pong-trial-1
sensors: [paddle_y, aim]
scenarios:
  - {boost: 2, <<: &drill {difficulty: 10, towards: either, rally_cap: 8, serve_cap: 2}}
  - {boost: 8, <<: *drill, serve_cap: 4}
  - {boost: 14, <<: *drill, serve_cap: 6}
  - {boost: 20, <<: *drill, serve_cap: 6}
  - {boost: 26, <<: *drill, serve_cap: 6}
fitness: harness.optional.pong.fitness:centred
neat_config: pong-aim.ini
generations: 100
validation_draws: 10
