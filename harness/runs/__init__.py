"""Run folders and champion files. The folder observes training and plays no part in it."""
