"""A study's figures, drawn from its folder alone, so that `report` can draw them again."""

from pathlib import Path

from harness.errors import InputError, unknown
from harness.runs.champion import Champion
from harness.runs.formats import read_history
from harness.runs.locations import slug
from harness.studies.clocks import CLOCKS
from harness.studies.curves import curves
from harness.studies.record import StudyRecord
from harness.views.figures.curves import arm_figures, seed_figures
from harness.views.figures.effects import differences_figure
from harness.views.figures.run import run_figures
from harness.views.figures.style import Pictures


def study_figures(record: StudyRecord, folder: Path, axis: str | None = None) -> Pictures:
    """The answer, and then the curves by `axis`. The default is the study's own."""
    found = record.conclusions
    axis = axis or found["axis"]
    if axis not in CLOCKS:
        raise InputError(unknown("axis", axis, CLOCKS))
    clock = CLOCKS[axis]
    if record.kind == "reproduction":
        run = record.arms[0].run_folder(folder, found["seed"])
        [across_seeds] = curves(record.arms, folder, clock)
        own = run_figures(read_history(run), Champion.load(run))
        return Pictures(own | seed_figures(across_seeds, clock))

    figures = Pictures()
    if found["effects"]:
        figures["differences"] = differences_figure(found["effects"])
    for number, (game, arms) in enumerate(record.games.items(), 1):
        suffix = f"-{slug(f'{number} {game}')}" if game else ""
        drawn = arm_figures(curves(arms, folder, clock), clock, found["curves"], game)
        figures.update({name + suffix: figure for name, figure in drawn.items()})
    return figures
