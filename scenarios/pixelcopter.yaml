# PLE's Pixelcopter. Needs the real PLE.
# Its screen is 48 pixels high.
extends: gymnasium
env: PLE/Pixelcopter-v0
sensors:
  - {label: off centre, formula: (player_dist_to_ceil - player_dist_to_floor) / 12}
  - {label: speed, formula: player_vel}
  - label: below a near block # from -1 to 1, and 0 while the block is far
    formula: >-
      max(0, 1 - next_gate_dist_to_player / 24)
      * min(1, max(-1, (player_y - (next_gate_block_top + next_gate_block_bottom) / 2) / 2))
num_inputs: 3
scenarios: [{steps: 150}, {steps: 150}, {steps: 150}]
generations: 40
validation_draws: 4
# Gentler mutations than those of gymnasium.ini, and the paper's number of genomes.
pop_size: 30
node_add_prob: 0.03
node_delete_prob: 0.02
conn_add_prob: 0.1
conn_delete_prob: 0.0
weight_mutate_power: 0.2
weight_replace_rate: 0.02
bias_mutate_power: 0.1
bias_replace_rate: 0.02
