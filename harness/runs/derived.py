"""The page and the figures in a folder, which are made from its results and go stale with them."""

from collections.abc import Iterable
from pathlib import Path

from harness.errors import WriteError

PAGE_FILE = "report.html"
RUN_FIGURES = ("fitness", "score", "speciation", "topology")
PRINT_SUFFIXES = ("pdf", "svg")  # which `report` adds to each figure's PNG


def remove_derived(folder: Path, figures: Iterable[str] = RUN_FIGURES) -> None:
    """Removes the page and these figures, when the results are about to change."""
    names = [f"{figure}.{suffix}" for figure in figures for suffix in ("png", *PRINT_SUFFIXES)]
    for name in (PAGE_FILE, *names):
        path = folder / Path(name).name
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise WriteError(
                f"cannot remove {path}, which is out of date: {error.strerror}"
            ) from None
