# Do the paper's fitness terms and weights help?
# The paper argues that ΔY, and weighting the harder scenarios, both speed convergence.
seeds: 100
arms:
  - name: paper
  - name: no ΔY
    set: {fitness.gamma: 0}
  - name: equal weights
    set: {scenarios.1.weight: 1, scenarios.2.weight: 1}
