# immortal, on PLE's own closer pipes.
# There, the longest climbs and dives leave a few pixels to spare.
extends: immortal
course: stock
sensors: # with these two ramps, a perceptron can time its last flap so as to leave a pipe falling
  - offset
  - thrusting
  - {label: arriving, formula: "max(0, min(1, (86 - pipe_distance) / 20))"}
  - {label: leaving, formula: "max(0, min(1, (36 - pipe_distance) / 8))"}
scenarios: # the extremes from the start, or evolution settles on birds that cannot learn them
  - {gaps: [25, 25, 25], until: behind}
  - {gaps: [25, 105, 25], until: behind}
  - {gaps: [25, 185, 25], until: behind}
  - {gaps: [192, 25, 192], until: behind}
  - {gaps: [192, 192, 25], until: behind}
  - {gaps: [25, 25, 192], until: behind}
  - {gaps: [110, 192, 50], until: behind}
  - {gaps: [90, 25, 170], until: behind}
  - {gaps: [170, 25, 150], until: behind}
  - {gaps: [50, 192, 80], until: behind}
neat_config: immortal-stock.ini
generations: 5000
