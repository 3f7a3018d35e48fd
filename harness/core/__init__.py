"""Tasks, networks and the training loop. Nothing here knows a game, an optimiser or a folder."""
