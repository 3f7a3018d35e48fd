"""history.csv: one row a generation and no clock times, so equal runs give equal bytes."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from harness.core.results import Record
from harness.errors import DamagedError
from harness.files.writing import write_csv

FILE_NAME = "history.csv"
_RECORDS: TypeAdapter[list[Record]] = TypeAdapter(Annotated[list[Record], Field(min_length=1)])


def write_history(folder: Path, records: Sequence[Record]) -> None:
    columns = -1 if records[0].played is None else None  # begun before it was counted
    write_csv(folder / FILE_NAME, [row[:columns] for row in (Record._fields, *records)])


def read_history(folder: Path) -> list[Record]:
    path = folder / FILE_NAME
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _RECORDS.validate_python(list(csv.DictReader(file)))
    except OSError as error:
        raise DamagedError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error):
        raise DamagedError(f"{path} is damaged: it is empty, or not a run's history") from None
