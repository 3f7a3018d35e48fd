"""Experiment files, neat-python INI files and fitness functions."""

from harness.errors import require_neat_python

require_neat_python()
