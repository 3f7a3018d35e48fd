# PLE's Pixelcopter, which needs the real PLE. Its screen is 48 pixels high.
extends: gymnasium
env: PLE/Pixelcopter-v0
sensors:
  - {label: off centre, formula: (player_dist_to_ceil - player_dist_to_floor) / 12}
  - {label: speed, formula: player_vel}
  - {label: to the block, formula: next_gate_dist_to_player / 48}
  - {label: below the block, formula: (player_y - (next_gate_block_top + next_gate_block_bottom) / 2) / 12}
scenarios: [{steps: 150}, {steps: 150}, {steps: 150}]
pop_size: 30
generations: 40
