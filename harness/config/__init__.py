"""From layers of settings (YAML files, an INI file and options) to one frozen experiment."""

from harness.errors import require_neat_python

require_neat_python()
