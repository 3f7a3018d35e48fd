# Why can neat-python do better without crossover?
title: Crossover on two poles, under the mutation rates of gymnasium.ini
experiment: double-pole.yaml
seeds: 30
measure: generations_to_solve
set: {neat_config: gymnasium.ini, num_inputs: 6, pop_size: 150}
arms:
  - name: crossover
  - name: either parent
    set: {genome: "variants.py:NoCrossover"}
  - name: the fitter parent
    set: {genome: "variants.py:FitterParent"}
  - name: crossover with fair switches
    set: {genome: "variants.py:FairSwitches"}
  - name: crossover with nothing switched off
    set: {node_add_prob: 0, enabled_mutate_rate: 0}
