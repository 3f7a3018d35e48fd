# The questions of study.yaml, on three games.
title: NEAT's components on three games
games:
  - {name: two poles, experiment: double-pole.yaml}
  - {experiment: immortal, set: {generations: 100}}
  - {experiment: cartpole, set: {stop_when_passing: 1}}
seeds: 20
measure: generations_to_solve
arms:
  - name: full NEAT
  - name: nonmating
    set: {genome: "variants.py:NoCrossover"}
  - name: initial random
    set: {genome: "variants.py:RandomStart"}
  - name: nonspeciated
    set: {genome: "variants.py:RandomStart", compatibility_threshold: 1000000}
  - name: no growth
    set:
      genome: "variants.py:HiddenLayer"
      node_add_prob: 0
      node_delete_prob: 0
      conn_add_prob: 0
      conn_delete_prob: 0
