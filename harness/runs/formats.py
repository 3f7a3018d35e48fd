"""The JSON files that we store, each with the version of its format.

Whatever release wrote one, `read` gives it in today's format. `upgrades.py` does the converting.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.errors import InputError
from harness.files.reading import MAX_STORED_BYTES, pop_format, read_json
from harness.files.writing import write_json
from harness.runs import upgrades

# Takes a file's data, its version and its folder, and returns the data in today's format.
Upgrade = Callable[[dict[str, Any], int, Path], dict[str, Any]]


@dataclass(frozen=True)
class Format:
    """One kind of file, which always has the same name in its folder."""

    name: str
    version: int
    upgrade: Upgrade | None = None

    def is_in(self, folder: Path) -> bool:
        return (folder / self.name).is_file()

    def read(self, folder: Path) -> dict[str, Any]:
        """The file's data, without its version.

        Raises:
            InputError: It is missing, damaged, or from a later release.
        """
        path = folder / self.name
        data = read_json(path, MAX_STORED_BYTES)
        version = pop_format(data, path, self.version)
        if version == self.version:
            return data
        assert self.upgrade
        try:
            return self.upgrade(data, version, folder)
        except (AttributeError, LookupError, OSError, SyntaxError, TypeError, ValueError):
            raise InputError(f"{path} is damaged, or does not belong in its folder") from None

    def stamped(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """The data with its version."""
        return {"format": self.version, **data}

    def write(self, folder: Path, data: Mapping[str, Any]) -> None:
        write_json(folder / self.name, self.stamped(data))


RUN = Format("run.json", 3, upgrades.run)
START = Format("start.json", 1)
CHECKPOINT = Format("checkpoint.json", 4, upgrades.checkpoint)
FINDING = Format("finding.json", 4, upgrades.finding)
STUDY = Format("study.json", 4, upgrades.study)
TUNING = Format("tuning.json", 3, upgrades.tuning)
