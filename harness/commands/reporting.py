"""`report`: reads a folder, and has its page made. It runs none of the run's own code."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.commands.checking import checked
from harness.config.champion import Champion
from harness.core.extras import Drawable, provable
from harness.core.game import Scenario
from harness.core.holdout import Holdout
from harness.core.proof import NoProofError, Proof
from harness.errors import InputError, WriteError
from harness.files.writing import output_file, write_file
from harness.runs.flocks import Flock, Member, read_flocks
from harness.runs.folder import read_run
from harness.runs.history import read_history
from harness.studies import findings, record, tuning
from harness.views.figures import save_figures
from harness.views.page.document import run_page, study_page
from harness.views.page.replay import Replay
from harness.views.run_figures import run_figures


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
    if (folder / tuning.FILE_NAME).is_file():
        folder = tuning.result_folder(folder)
    write_file(path, _study(folder) if (folder / record.FILE_NAME).is_file() else _run(folder))
    return path


def _run(folder: Path) -> str:
    info, history, champion = read_run(folder), read_history(folder), Champion.load(folder)
    figures = run_figures(history, champion)
    if (folder / findings.FILE_NAME).is_file():  # a study leaves its runs' figures until now
        with suppress(WriteError):  # a folder that is only for reading can still have a page
            save_figures(figures, folder)
    proof = _proof(champion)
    replay = _replay(folder, champion, proof)
    return run_page(info, history, champion, figures.values(), proof, replay)


def _study(folder: Path) -> str:
    study = record.read_study(folder)
    if not study.tables:
        raise InputError(f"{folder} is unfinished; run the command that started it again")
    proof = None
    replay = None
    seed = study.conclusions.get("seed")
    if seed is not None:
        run = study.arms[0].run_folder(folder, int(seed))
        champion = Champion.load(run)
        proof = _proof(champion)
        replay = _replay(run, champion, proof)
    paths = {path.stem: path for path in folder.glob("*.png")}
    pictures = {name: paths[name].read_bytes() for name in study.figures if name in paths}
    return study_page(study, pictures, proof, replay)


def _proof(champion: Champion) -> Proof | None:
    with suppress(NoProofError):
        return provable(champion.game).prove(champion.policy)
    return None


def _replay(run: Path, champion: Champion, proof: Proof | None) -> Replay | None:
    game, born = champion.game, champion.origin.get("generation", 0)
    if not isinstance(game, Drawable):
        return None

    def alone(scenarios: Sequence[Scenario]) -> Flock:
        results = [(each.score, each.frames) for each in game.engine(scenarios)(champion.policy)]
        member = Member(-1, champion.policy, 0, results)
        return Flock(born, game, scenarios, [member], len(scenarios))

    # A run that keeps no flocks has its champion in an unseen scenario.
    flocks = list(read_flocks(run, game)) or [alone(Holdout(game, episodes=1).scenarios()[:1])]
    key = -1
    for at, flock in enumerate(flocks):
        if flock.generation == born:
            key = next((each.key for each in flock.members if each.policy == champion.policy), -1)
            if key < 0 and flock.members[0].key >= 0:  # it was not among the fittest
                members = [*flock.members, *alone(flock.scenarios).members]
                flocks[at] = flock._replace(members=members)
    killer = alone(game.unseen({"gaps": proof.killer})) if proof and proof.killer else None
    return Replay(flocks, key, born, killer)
