"""Writes that a crash cannot leave half done, and folders that one process owns."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from harness.errors import InputError, WriteError

LOCK = ".lock"
DRAFT = ".draft-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to. It takes the place of `path` only once the block has succeeded."""
    draft = path.with_name(DRAFT + path.name)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise WriteError(
            f"cannot write {path}: {error.strerror or error}. What was saved before is intact"
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_file(path, json.dumps(data, indent=1) + "\n")


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    write_file(path, text.getvalue())


def _inert(cell: Any) -> Any:
    # A spreadsheet would run such text as a formula.
    risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell


def is_unused(folder: Path) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name.startswith((LOCK, DRAFT)) for path in folder.iterdir())


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Creates `folder` and keeps other writers out. The lock dies with the process."""
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another process is writing {folder}; wait for it, or choose another --out"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}; choose another --out") from None
    try:
        yield
    finally:
        lock.release()
