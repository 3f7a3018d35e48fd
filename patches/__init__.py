"""Our changes to PLE, applied at run time and installed as `harness.patches`."""
