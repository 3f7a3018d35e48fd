# Do the paper's text and its authors' code agree?
# The third arm is the text on PLE's own pipe spacing.
seeds: 100
arms:
  - experiment: paper
  - experiment: authors-code
  - experiment: stock
