"""All that `reproduce`, `ablate` and `watch` can do without. Delete it, and they still run.

These parts stand on the rest of the package. docs/reference/architecture.md says how it calls them.
"""
