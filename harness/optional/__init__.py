"""All that `reproduce`, `ablate` and `watch` can do without. Delete it, and they still run.

Each part imports from the rest of the package, which imports a part only when a user asks for it.
"""
