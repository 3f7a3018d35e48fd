"""Experiment files, neat-python INI files and fitness functions."""
