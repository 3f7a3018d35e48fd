"""Keeps other libraries' start-up chatter out of our output."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path


@contextmanager
def quietly() -> Iterator[None]:
    """Discards all that is printed meanwhile."""
    # libpng and SDL write from C, where redirecting sys.stderr would have no effect.
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        os.dup2(original, 2)
        os.close(original)
