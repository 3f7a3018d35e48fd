# Balances the two poles in far fewer evaluations than the paper's settings.
extends: double-pole.yaml
# The task is symmetric, so a bias can only push the cart off its track.
bias_init_stdev: 0
bias_mutate_rate: 0
bias_replace_rate: 0
# A small population breeds from its best two, and starts again if it stalls.
pop_size: 20
survival_threshold: 0.1
weight_mutate_rate: 1
weight_replace_rate: 0
species_elitism: 0
reset_on_extinction: true
generations: 750
