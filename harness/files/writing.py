"""Writes that a crash cannot leave half done, and folders that one process owns."""

import csv
import io
import json
import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from harness.errors import BusyError, InputError, WriteError

LOCK = ".lock"
DRAFT = ".draft-"
RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to. It takes the place of `path` only once the block has succeeded."""
    draft = path.with_name(DRAFT + path.name)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        _replace(draft, path)
    except PermissionError as error:
        raise BusyError(
            f"cannot write {path}: {error.strerror}; close it if another program has it open. "
            "What was saved before is intact"
        ) from None
    except OSError as error:
        raise WriteError(
            f"cannot write {path}: {error.strerror or error}. What was saved before is intact"
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    # Windows refuses while anyone reads the old file, which is usually for a moment.
    for wait in RETRY_SECONDS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(wait)
    draft.replace(path)


def output_file(option: str, name: str | Path, suffixes: Sequence[str], overwrite: bool) -> Path:
    """Checks a file that the user has named for a result, before the work is done."""
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{option} {path}: the name must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{option} {path}: there is no folder {path.parent}; make it first")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{option} {path} exists; choose another name, or add --overwrite")
    return path


def write_file(path: Path, content: str | bytes) -> None:
    """Replaces a file in one step, and makes its folder if need be."""
    with replacing(path) as draft:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_file(path, json.dumps(data, indent=1) + "\n")


def json_data(value: Any) -> Any:
    """Records as mappings, paths as text, and null for a number that JSON cannot hold."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_data(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    write_file(path, text.getvalue())


def _inert(cell: Any) -> Any:
    # A spreadsheet would run such text as a formula.
    risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell


def is_unused(folder: Path) -> bool:
    """Whether it does not exist, or holds nothing but our lock and drafts."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name.startswith((LOCK, DRAFT)) for path in folder.iterdir())


@contextmanager
def owning(folder: Path, mark: str | None = None) -> Iterator[None]:
    """Creates `folder` and keeps other writers out. The lock dies with the process.

    A folder that is in use must have the file `mark`, which shows that it is ours.
    """
    if mark and not is_unused(folder) and not (folder / mark).is_file():
        raise InputError(f"{folder} exists and is never overwritten; choose another --out")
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
