"""`report`: reads a folder, and has its page made. It imports nothing from the folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.commands.checking import checked
from harness.commands.playing import is_in_notebook, open_champion
from harness.commands.results import notes_on
from harness.core.art import Drawable
from harness.core.game import Scenario
from harness.core.holdout import Holdout
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.proof import NoProofError, Proof, provable
from harness.core.rollouts import has_chance, outcomes_of
from harness.errors import DamagedError, InputError, WriteError
from harness.files.writing import output_file, write_file
from harness.optional.notebook import show_page
from harness.optional.page.document import Exhibits, Film, run_page, study_page
from harness.optional.page.optimiser import recorded_settings
from harness.optional.page.replay import Replay
from harness.runs.champion import Champion
from harness.runs.derived import PAGE_FILE, PRINT_SUFFIXES
from harness.runs.flocks import EpisodeResult, Flock, Player, read_flocks
from harness.runs.formats import STUDY, TUNING, read_history, read_run
from harness.runs.locations import champion_path, slug
from harness.runs.pedigree import Ancestor, read_descent
from harness.studies.record import read_study
from harness.views.figures.run import run_figures
from harness.views.figures.study import study_figures
from harness.views.figures.style import Pictures, save_figures
from harness.views.text.words import capitalised

FILM_FRAMES = 600
ADDED = -1  # the key of a champion that no saved flock has


@checked
def report(
    run: str | Path | None = None, *, out: str | Path | None = None, overwrite: bool = False
) -> Path:
    """Writes one HTML page for a run or a study, and returns its path. A notebook shows it too.

    It also writes the folder's figures as PDF and SVG.

    Args:
        run: The folder, or the run or study itself. The default is the latest champion's.
        out: The page. The default, report.html in the folder, is always replaced.
        overwrite: Replace `out` if it exists.

    Raises:
        InputError: The folder is not a run or a finished study, or `out` is wrong.
        RunError: The run no longer replays as it played, or the page cannot be written.
    """
    folder = champion_path(run)
    path = folder / PAGE_FILE
    if out and Path(out).resolve() != path.resolve():
        path = output_file("--out", out, (".html", ".htm"), overwrite)
    if TUNING.is_in(folder):
        folder = _result_of_tuning(folder)
    page = _study(folder, path) if STUDY.is_in(folder) else _run(folder)
    write_file(path, page)
    if is_in_notebook():
        show_page(page)
    return path


def _result_of_tuning(folder: Path) -> Path:
    """The study that compares its tuned settings with the original ones."""
    result = TUNING.read(folder).get("result")
    if not isinstance(result, str) or not (folder / slug(result)).is_dir():
        raise InputError(f"{folder} is unfinished; run the command that started it again")
    return folder / slug(result)


def _run(folder: Path) -> str:
    info = read_run(folder)
    history = read_history(folder)
    champion = Champion.load(folder)
    figures = run_figures(history, champion, recorded_settings(info.settings).learns_by_playing)
    _save_for_print(figures, folder)
    return run_page(info, history, champion, figures.values(), _exhibits(folder, champion))


def _exhibits(run: Path, champion: Champion) -> Exhibits:
    proof = _proof(champion)
    return Exhibits(proof, _replay(run, champion, proof), _film(champion), _descent(run, champion))


def _descent(run: Path, champion: Champion) -> list[Ancestor]:
    """After a crash, the checkpoint may still have the line of an earlier champion."""
    with suppress(DamagedError):  # the rest of the page does not need a checkpoint
        line = read_descent(run)
        if line and line[-1].network == _as_kept(champion.policy):
            return line
    return []


def _save_for_print(figures: Pictures, folder: Path) -> None:
    with suppress(WriteError):  # a folder that is only for reading can still have a page
        save_figures(figures, folder, ("png", *PRINT_SUFFIXES))


def _study(folder: Path, page: Path) -> str:
    study = read_study(folder)
    if not study.tables:
        raise InputError(f"{folder} is unfinished; run the command that started it again")
    champion = None
    exhibits = Exhibits()
    seed = study.conclusions.get("seed")
    if seed is not None:
        run = study.arms[0].run_folder(folder, int(seed))
        champion = Champion.load(run)
        exhibits = _exhibits(run, champion)
    if "axis" in study.conclusions:  # without which its figures cannot be drawn again
        with suppress(DamagedError):  # its runs may have been left out of a copy
            _save_for_print(study_figures(study, folder), folder)
    paths = {path.stem: path for path in folder.glob("*.png")}
    pictures = {name: paths[name].read_bytes() for name in study.figures if name in paths}
    return study_page(study, _way_to(folder, page), pictures, champion, exhibits)


def _way_to(folder: Path, page: Path) -> Path:
    """The path from the page to the folder, for the page's links."""
    if folder.resolve().anchor != page.resolve().anchor:  # they are on two of Windows' drives
        return folder.resolve()
    return Path(os.path.relpath(folder.resolve(), page.resolve().parent))


def _proof(champion: Champion) -> Proof | NoProofError:
    try:
        return provable(champion.game).prove(champion.policy)
    except NoProofError as refusal:
        return refusal


def _replay(run: Path, champion: Champion, proof: Proof | NoProofError) -> Replay | None:
    """Each generation's flock, with the champion among those of its own generation."""
    game = champion.game
    if not isinstance(game, Drawable) or game.art().draws_itself:
        return None
    flocks = list(read_flocks(run, game))
    if not flocks:  # it keeps none, so its champion plays an unseen scenario
        flocks = [_alone(champion, Holdout(game, episodes=1).scenarios()[:1])]
    born = champion.origin.get("generation", 0)
    policy = _as_kept(champion.policy)
    key = ADDED
    for index, flock in enumerate(flocks):
        if flock.generation != born:
            continue
        keys = [player.key for player in flock.players if player.policy == policy]
        if keys:
            key = keys[0]
        else:  # it was not among the fittest
            added = _alone(champion, flock.scenarios).players
            flocks[index] = flock._replace(players=[*flock.players, *added])
    killer = None
    if isinstance(proof, Proof) and proof.defeat:
        killer = _alone(champion, game.unseen(proof.defeat.scenario))
    return Replay(flocks, key, born, killer)


def _as_kept(policy: Policy) -> Policy:
    """The policy as a flock keeps it, without genes that have no effect."""
    return policy.pruned() if isinstance(policy, Network) else policy


def _film(champion: Champion) -> Film | None:
    """One episode of a game that has only its own pictures, or the reason that there is none."""
    game = champion.game
    if not isinstance(game, Drawable) or not game.art().draws_itself:
        return None
    from harness.views.window.courses import unseen_courses
    from harness.views.window.recording import mp4_of
    from harness.views.window.solo import Solo

    try:
        champion, _ = open_champion(champion, {})
        courses = unseen_courses(champion.game, {}, seed=0)
        scenario = next(courses.draws)
        solo = Solo(champion, courses._replace(draws=iter([scenario])), "fast")
        video = mp4_of(solo, FILM_FRAMES)
    except InputError as error:
        return Film(None, f"There is no picture of it: {error}")
    episode = "an episode that it has not seen" if has_chance(game) else "an episode"
    if not solo.episode.over:
        episode = f"the first {FILM_FRAMES:,} steps of {episode}"
    [outcome] = outcomes_of(champion.game, [scenario], champion.policy)
    goal = "Its goal is a high return, which is the sum of the game's rewards."
    caption = f"{capitalised(episode)}. {goal} It {solo.art.result(outcome)}."
    return Film(video, " ".join([caption, *notes_on(champion.game, [])]))


def _alone(champion: Champion, scenarios: Sequence[Scenario]) -> Flock:
    """A flock of the champion only."""
    outcomes = outcomes_of(champion.game, scenarios, champion.policy)
    results = [EpisodeResult(outcome.score, outcome.frames) for outcome in outcomes]
    player = Player(ADDED, _as_kept(champion.policy), champion.origin.get("fitness", 0), results)
    born = champion.origin.get("generation", 0)
    return Flock(born, champion.game, scenarios, [player], len(scenarios))
