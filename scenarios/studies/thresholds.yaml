# How many species does each threshold give?
# The replay article reports over 40 species at 0.5, a handful at 1.2 and one at 3.0.
experiment: endless
seeds: 20
measure: species
full: true # so that species are counted after a run has solved too
grid:
  compatibility_threshold: [1.2, 0.5, 3.0]
