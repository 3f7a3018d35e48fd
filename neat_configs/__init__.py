"""The shipped neat-python INI files, installed as `harness.neat_configs`."""
