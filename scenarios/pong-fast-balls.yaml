# An attack on difficulty 10 with the paper's five inputs. That opponent misses only after a
# hundred hits or more, so these rallies start at the speeds that a match takes minutes to reach.
extends: pong-trial-1
scenarios:
  - {boost: 2, <<: &drill {difficulty: 10, towards: either, rally_cap: 8, serve_cap: 2}}
  - {boost: 8, <<: *drill, serve_cap: 4}
  - {boost: 14, <<: *drill, serve_cap: 6}
  - {boost: 20, <<: *drill, serve_cap: 6}
  - {boost: 26, <<: *drill, serve_cap: 6}
fitness: harness.games.pong.fitness:centred
neat_config: pong-waves.ini
generations: 300
validation_draws: 10
