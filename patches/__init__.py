"""Our changes to PLE, applied at run time."""
