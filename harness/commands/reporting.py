"""`report`: reads a folder, and has its page made. It runs none of the run's own code."""

import os
from contextlib import suppress
from pathlib import Path

from harness.commands.checking import checked
from harness.config.champion import Champion
from harness.core.extras import Drawable, provable
from harness.core.holdout import Holdout
from harness.core.proof import NoProofError
from harness.errors import InputError
from harness.files.writing import output_file, write_file
from harness.runs.flocks import Flock, Member, read_flocks
from harness.runs.folder import read_run
from harness.runs.history import read_history
from harness.studies import study, tuning
from harness.views.page.document import run_page, study_page


@checked
def report(run: str | Path, *, out: str | Path | None = None, overwrite: bool = False) -> Path:
    """Writes one HTML page for a run or a study, and returns its path.

    Args:
        run: The folder.
        out: The page. The default, report.html in the folder, is always replaced.
        overwrite: Replace `out` if it exists.

    Raises:
        InputError: The folder is not a run or a finished study, or `out` is wrong.
        RunError: The run no longer replays as it played, or the page cannot be written.
    """
    folder = Path(run)
    path = folder / "report.html"
    if out and Path(out).resolve() != path.resolve():
        path = output_file("--out", out, (".html", ".htm"), overwrite)
    if (folder / tuning.FILE_NAME).is_file():  # its result is its latest comparison
        folder = max(folder.glob("trial-*/"), key=os.path.getmtime, default=folder)
    write_file(path, _study(folder) if (folder / study.FILE_NAME).is_file() else _run(folder))
    return path


def _run(folder: Path) -> str:
    info, history, champion, proof = (
        read_run(folder),
        read_history(folder),
        Champion.load(folder),
        None,
    )
    with suppress(NoProofError):
        proof = provable(champion.game).prove(champion.policy)
    return run_page(info, history, champion, proof, _flocks(folder))


def _study(folder: Path) -> str:
    record = study.read_study(folder)
    if not record.tables:
        raise InputError(f"{folder} is unfinished; run the command that started it again")
    seed = record.conclusions.get("seed")
    flocks = [] if seed is None else _flocks(record.arms[0].run_folder(folder, int(seed)))
    return study_page(
        record, {p.stem: p.read_bytes() for p in sorted(folder.glob("*.png"))}, flocks
    )


def _flocks(run: Path) -> list[Flock]:
    """For a run that keeps none, the champion alone in an unseen scenario."""
    champion = Champion.load(run)
    game = champion.game
    if not isinstance(game, Drawable):
        return []
    if flocks := list(read_flocks(run, game)):
        return flocks
    scenarios = Holdout(game, episodes=1).scenarios()[:1]
    results = [(each.score, each.frames) for each in game.engine(scenarios)(champion.policy)]
    member = Member(0, champion.policy, 0.0, results)
    return [Flock(champion.origin.get("generation", 0), game, scenarios, [member])]
