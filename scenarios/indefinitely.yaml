# The paper's method, with three changes that make its title true. Nothing here uses the prover.
extends: paper
sensors: # the large factor makes any weight on thrusting decisive
  - offset
  - {label: thrusting, formula: 100 * thrusting}
scenarios: # 14 pipes, which kill nearly every mortal perceptron on these two sensors
  - {gaps: [125, 192, 192, 25], until: behind}
  - {gaps: [28, 183], until: behind}
  - {gaps: [114, 53, 192, 25], until: behind}
  - {gaps: [131, 31, 25, 192], until: behind}
neat_config: indefinitely.ini
