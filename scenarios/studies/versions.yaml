# The paper's text against its authors' code, and against PLE's own pipe spacing.
seeds: 100
arms:
  - experiment: paper
  - experiment: authors-code
  - experiment: stock
