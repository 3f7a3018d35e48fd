"""history.csv: one row a generation and no clock times, so equal runs give equal bytes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from harness.core.results import Record
from harness.errors import DamagedError
from harness.files.reading import read_csv
from harness.files.writing import write_csv
from harness.runs import upgrades

HISTORY_FILE = "history.csv"
_RECORDS: TypeAdapter[list[Record]] = TypeAdapter(Annotated[list[Record], Field(min_length=1)])


def write_history(folder: Path, records: Sequence[Record]) -> None:
    write_csv(folder / HISTORY_FILE, [Record._fields, *records])


def _without_blanks(row: Mapping[str, str]) -> dict[str, str]:
    """A column that may be None is then at its default."""
    return {key: cell for key, cell in row.items() if cell or key not in Record._field_defaults}


def read_history(folder: Path) -> list[Record]:
    """Reads a folder's history.csv. Any fault in it is a `DamagedError`."""
    path = folder / HISTORY_FILE
    try:
        rows = [_without_blanks(row) for row in read_csv(path)]
        return _RECORDS.validate_python(upgrades.history_rows(rows))
    except OSError as error:
        raise DamagedError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise DamagedError(f"{path} is damaged: it is empty, or not a run's history") from None
