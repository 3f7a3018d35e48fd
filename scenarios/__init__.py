"""The shipped experiments, installed as `harness.scenarios`."""
