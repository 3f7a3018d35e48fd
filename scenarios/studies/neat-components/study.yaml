# Which of NEAT's parts does it need?
# Table 3 of Stanley and Miikkulainen, "Evolving Neural Networks through Augmenting Topologies".
title: NEAT's components on two poles
experiment: double-pole.yaml
seeds: 30
measure: generations_to_solve # each is 150 evaluations
arms:
  - name: full NEAT
  - name: nonmating
    set: {genome: "variants.py:NoCrossover"}
  - name: initial random
    set: {genome: "variants.py:RandomStart"}
  - name: nonspeciated # from the same random start, as one species could not protect new nodes
    set: {genome: "variants.py:RandomStart", compatibility_threshold: 1000000}
  - name: no growth
    set:
      genome: "variants.py:HiddenLayer"
      node_add_prob: 0
      node_delete_prob: 0
      conn_add_prob: 0
      conn_delete_prob: 0
