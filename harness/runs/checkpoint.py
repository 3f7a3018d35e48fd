"""checkpoint.json: what a run needs in order to go on, besides its history."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from harness.errors import DamagedError, as_damage
from harness.files.writing import write_file
from harness.runs.formats import CHECKPOINT


class Checkpoint(NamedTuple):
    """A run as it stood after so many generations."""

    generations: int
    hidden_state: bool  # whether the user's code had remembered anything by itself
    trainer: dict[str, Any]  # from `Trainer.state`
    memory: str | None  # that of a `combine` function, or None if unsaved or hidden_state
    pedigree: dict[str, Any]  # from `Pedigree.state`
    is_outdated: bool = False  # whether the run's history lacks something that is now counted

    @property
    def is_complete(self) -> bool:
        """Whether it holds all that the user's code had remembered."""
        return not self.hidden_state and self.memory is not None

    def save(self, folder: Path) -> None:
        # It is large and saved often, so it takes the quickest way to JSON.
        write_file(folder / CHECKPOINT.name, to_json(CHECKPOINT.stamped(self._asdict())))


def read_checkpoint(folder: Path) -> Checkpoint | None:
    """A folder's checkpoint, if it has one. Any fault in it is a `DamagedError`."""
    if not CHECKPOINT.is_in(folder):
        return None
    with as_damage():
        data = CHECKPOINT.read(folder)
    try:
        return Checkpoint(**data)
    except TypeError:
        raise DamagedError(f"{folder / CHECKPOINT.name} is damaged") from None
