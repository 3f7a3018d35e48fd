# Three changes that make the paper's title true.
# Nothing here uses the prover.
extends: paper
sensors: # the large factor makes any weight on thrusting decisive
  - offset
  - {label: thrusting, formula: 100 * thrusting}
scenarios: # 11 pipes, which kill nearly every mortal perceptron on these two sensors
  - {gaps: [117, 107, 192, 25, 25, 25, 192], until: behind}
  - {gaps: [172, 130, 192, 25], until: behind}
neat_config: indefinitely.ini
