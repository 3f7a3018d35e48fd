# Any Gymnasium environment, or your own game.
# Give it with --set env=ID, PLE/Game-v0 or my_game.py:Class.
game: gymnasium
env: CartPole-v1
scenarios: [{}, {}, {}] # three episodes, from seeds that are drawn anew each generation
fitness: harness.optional.gymnasium.fitness:episode_return
neat_config: gymnasium.ini
generations: 20
