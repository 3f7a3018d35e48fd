"""NEAT, through neat-python."""
