# Do three fixed scenarios stand for the game?
# The paper argues that three fixed scenarios stand for the whole game, and that the middle one
# speeds convergence. Whatever an arm trains on, it is solved when it passes the paper's three.
seeds: 100
arms:
  - name: paper
  - name: two scenarios
    set:
      scenarios:
        - {gaps: [25, 25, 25], weight: 1}
        - {gaps: [25, 185, 25], weight: 6}
      goal: &three [{gaps: [25, 25, 25]}, {gaps: [25, 105, 25]}, {gaps: [25, 185, 25]}]
  - name: random courses
    set:
      scenarios: [{pipes: 3}, {pipes: 3}, {pipes: 3}]
      goal: *three
