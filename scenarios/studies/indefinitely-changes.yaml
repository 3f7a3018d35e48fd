# What does each change in indefinitely give?
# Every arm takes back one of its changes from `paper`.
experiment: indefinitely
seeds: 100
measure: immortal_rate
arms:
  - name: indefinitely
  - name: the paper's sensors
    set: {sensors: [bird_y, gap_bottom, gap_centre]}
  - name: thrusting unscaled
    set: {sensors: [offset, thrusting]}
  - name: the paper's scenarios
    set:
      scenarios:
        - {gaps: [25, 25, 25], weight: 1}
        - {gaps: [25, 105, 25], weight: 2}
        - {gaps: [25, 185, 25], weight: 6}
  - name: the first scenario alone
    set:
      scenarios: [{gaps: [117, 107, 192, 25, 25, 25, 192], until: behind}]
  - name: nodes added
    set: {node_add_prob: 0.7}
