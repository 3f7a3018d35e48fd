# Pong: a few short fixed serves.
# Pong in the manner of Cordeiro et al.: a few short fixed scenarios, and a term for how near a
# miss was. Each is one serve, which the network must return three times.
extends: pong-trial-1
scenarios:
  - {serve: [5, 0], weight: 1, <<: &rally {difficulty: 10, rally_cap: 5, serve_cap: 1}}
  - {serve: [5, 4], weight: 2, <<: *rally}
  - {serve: [4, -5], weight: 2, <<: *rally}
  - {serve: [8, -9], weight: 6, <<: *rally}
  - {serve: [9, 12], weight: 6, <<: *rally}
fitness: {function: "harness.optional.pong.fitness:minimal", returns: 3, gamma: 0.08}
generations: 100
validation_draws: 5
unused: [validation_draws] # nothing is drawn at random, unless you change the scenarios
