"""Finds, imports and records the user's own code. Nothing loads this unless there is some."""
