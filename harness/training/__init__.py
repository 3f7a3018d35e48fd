"""Builds the trainer of an experiment, runs it, and saves or resumes it in a folder."""
