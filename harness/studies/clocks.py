"""The three ways in which a study counts how long training took."""

import math
from typing import NamedTuple

from harness.studies.findings import Finding


class Clock(NamedTuple):
    """One way to count training time, with the names under which that count is stored."""

    unit: str
    column: str  # of history.csv
    total: str  # this and the next are fields of a finding
    on_solving: str

    def spent(self, run: Finding) -> int:
        return getattr(run, self.total) or 0

    def time_to_solve(self, run: Finding) -> float | None:
        """It is infinite for a run that never solved, and None where it was not counted."""
        if getattr(run, self.total) is None:
            return None
        return getattr(run, self.on_solving) or math.inf


CLOCKS = {
    "generations": Clock("generations", "generation", "generations", "solved_generation"),
    "networks": Clock("networks", "played", "played", "solved_played"),
    "steps": Clock("steps", "steps", "steps", "solved_steps"),
}
