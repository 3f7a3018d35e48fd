"""The `flappy-neat` command: each sub-command parses, calls one function and prints."""

import io
import sys

from harness.cli.commands import app
from harness.errors import InputError, RunError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not cost a whole table
    try:
        app(prog_name="flappy-neat")
    except (InputError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
