"""history.csv: one row a generation and no clock times, so equal runs give equal bytes."""

import csv
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from harness.errors import InputError
from harness.files.writing import write_csv
from harness.learners.base import Record

FILE_NAME = "history.csv"
_RECORDS = TypeAdapter(list[Record])


def write_history(folder: Path, records: Sequence[Record]) -> None:
    write_csv(folder / FILE_NAME, [Record._fields, *records])


def read_history(folder: Path) -> list[Record]:
    path = folder / FILE_NAME
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _RECORDS.validate_python(list(csv.DictReader(file)))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error):
        raise InputError(f"{path} is damaged: its rows are not those of a run") from None


def first_solved(records: Sequence[Record]) -> Record | None:
    return next((record for record in records if record.solvers), None)
