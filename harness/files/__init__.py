"""Reading what users write, and writing what must not be lost."""
