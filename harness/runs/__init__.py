"""The run folder: the only thing that passes from training to everything after it."""
