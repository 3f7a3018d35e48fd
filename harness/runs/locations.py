"""Where runs go by default, and which champion is meant when none is named."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from harness.errors import InputError, RunError
from harness.files.writing import write_file

RUNS = Path("runs")
LATEST_CHAMPION = RUNS / ".latest-champion"
LATEST_RUN = RUNS / ".latest-run"


def slug(name: str) -> str:
    """`name` as a folder name that is safe on any system."""
    return re.sub(r"[^a-z0-9=.]+", "-", name.lower())[:60].strip("-.=") or "run"


def new_folder(name: str) -> Path:
    """Makes a folder under runs/ that nobody else has."""
    for number in count(1):
        folder = RUNS / (slug(name) if number == 1 else f"{slug(name)}-{number}")
        try:
            RUNS.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                folder.mkdir()
                return folder
        except OSError as error:
            raise InputError(f"cannot make {folder}: {error.strerror}; give --out") from None
    raise AssertionError


def remember(pointer: Path, folder: Path) -> None:
    """Notes a folder in `LATEST_CHAMPION` or `LATEST_RUN`."""
    # A read-only working directory must not cost a run that has its own --out.
    with suppress(OSError, RunError):
        RUNS.mkdir(exist_ok=True)
        path = folder.resolve()
        here = Path.cwd()
        write_file(pointer, bytes(path.relative_to(here) if path.is_relative_to(here) else path))


def recall(pointer: Path) -> Path | None:
    """The folder that was last noted there, if it still exists."""
    folder = Path(os.fsdecode(pointer.read_bytes())) if pointer.is_file() else None
    return folder if folder and folder.exists() else None


def champion_path(place: str | Path | None) -> Path:
    """The champion that the user named, or else the latest that was made from this folder."""
    place = place or recall(LATEST_CHAMPION)
    if place is None:
        raise InputError("no champion was made here yet; name one, or run 'flappy-neat train'")
    return Path(place)
