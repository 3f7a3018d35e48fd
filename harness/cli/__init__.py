"""The `flappy-neat` command: each sub-command parses, calls one function and prints."""

import atexit
import gc
import io
import os
import sys

from harness.cli.app import app
from harness.cli.terminal import INTERRUPTED, fitted
from harness.errors import InputError, RunError


def main() -> None:
    """Runs the command. Bad input exits with 2, and any other stop with 1, after one message."""
    gc.set_threshold(50_000)  # importing and drawing make many objects and few cycles
    atexit.register(gc.freeze)  # nor is there any use in collecting on the way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not cost a whole table
    try:
        try:
            app(prog_name="flappy-neat")
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (InputError, RunError, OSError) as error:
        if isinstance(error, OSError) and not error.filename:  # printing failed
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries again as it exits
            sys.exit(f"error: cannot write the output: {error.strerror or error}")
        print(fitted(f"error: {error}", sys.stderr), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
