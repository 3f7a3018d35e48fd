"""`evaluate`, `prove` and `watch`: what can be done with a champion."""

import math
import secrets
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from harness.commands.checking import checked
from harness.commands.results import ChampionsProof, Evaluation, notes_on
from harness.config.game_options import with_options
from harness.config.layers import HERE, options_layer
from harness.config.shipped import EXPERIMENT_NAMES
from harness.core.game import Mark
from harness.core.holdout import DEFAULT_LENGTH, MAX_EPISODES, STANDARD_EPISODES, Holdout
from harness.core.network import Network
from harness.core.policy import Policy, checked_policy
from harness.core.proof import Progress, provable
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, abridged, require_between
from harness.files.shell import command
from harness.files.writing import output_file, replacing
from harness.games import bundled_champions, require_engine, world
from harness.runs import locations
from harness.runs.champion import Champion
from harness.views.text.words import counted, number
from harness.views.window.courses import Courses, unseen_courses

RECORDED_FRAMES = 300
MAX_FRAMES = 10**9

ChampionLike = str | Path | Champion | None


@runtime_checkable
class HasOtherWirings(Protocol):
    """A game whose outputs are easily read the wrong way round."""

    def other_wirings(self) -> Sequence[Mapping[str, object]]:
        """Changes that the owner of a network may have meant, if it scores nothing as it is."""


@checked
def evaluate(
    champion: ChampionLike = None,
    *,
    policy: Policy | None = None,
    episodes: int = STANDARD_EPISODES,
    seed: int = 0,
    engine: str = "fast",
    settings: Mapping[str, object] | None = None,
    **options: object,
) -> Evaluation:
    """Plays courses that training never saw, and returns each outcome and their summary.

    Args:
        champion: A champion, its file or its run's folder. The default is the latest made.
        policy: Any function from its sensors' values to its outputs, to play in its place.
        episodes, seed: How many random courses, and which.
        engine: "fast" or "ple".
        settings, options: Keys of the game or a scenario, as `--set` takes them.

    Raises:
        InputError: An argument or the champion's file is wrong.
    """
    chosen, scenario = open_champion(champion, options_layer(settings, **options).values)
    require_engine(chosen.game, engine)
    require_between("--episodes", episodes, 1, MAX_EPISODES)
    require_between("--seed", seed, 0, MAX_SEED)
    holdout = Holdout(chosen.game, scenario, episodes, seed=seed, length=DEFAULT_LENGTH)
    game = chosen.game
    player = checked_policy(policy, game) if policy else chosen.policy
    outcomes = holdout.outcomes(player, engine)
    summary = game.summarise(outcomes)
    may_be_misread = not policy and isinstance(player, Network) and not summary["mean_score"]
    notes = _hints(chosen, holdout) if may_be_misread else []
    return Evaluation(
        game,
        outcomes,
        summary,
        [*notes_on(game, outcomes), *notes],
        None if policy else chosen.rule,
    )


def _hints(champion: Champion, holdout: Holdout) -> list[str]:
    """For a network that scores nothing: the other readings of its outputs on which it does."""
    if not isinstance(champion.game, HasOtherWirings):
        return []
    hints = []
    for changes in champion.game.other_wirings():
        game = champion.game.changed(changes)
        score = replace(holdout, game=game).summary(champion.policy)["mean_score"]
        if score > 0:
            options = " ".join(f"--set {key}={value}" for key, value in changes.items())
            hints.append(f"It scores nothing. With {options}, it scores {number(score)}.")
    return hints


@checked
def prove(
    champion: ChampionLike = None,
    *,
    heat_map: str | Path | bool | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    settings: Mapping[str, object] | None = None,
    **options: object,
) -> ChampionsProof:
    """Settles whether any sequence of pipes kills it, and returns the verdict, killer and odds.

    Args:
        champion: As for `evaluate`.
        heat_map: A PNG file for a mortal bird's deadly pairs, or True for one under runs/.
        overwrite: Replace that file if it exists.
        progress: Called with the states searched and the states found.
        settings, options: Keys of the game, as `--set` takes them.

    Raises:
        InputError: An argument is wrong, or the method does not cover this champion.
    """
    chosen, scenario = open_champion(champion, options_layer(settings, **options).values)
    if scenario:
        raise InputError(f"a proof covers every scenario, so it takes no {', '.join(scenario)}")
    path = None
    if isinstance(heat_map, str | Path):
        path = output_file("--heat-map", heat_map, [".png"], overwrite)
    found = provable(chosen.game).prove(chosen.policy, progress)
    proof = ChampionsProof(**vars(found), rule=chosen.rule)
    if not (heat_map and proof.heat_map):
        return proof
    from harness.views.figures.heat_map import heat_map_figure

    path = path or locations.new_folder("proof") / "deadly-pairs.png"
    with replacing(path) as draft:
        heat_map_figure(proof.heat_map).savefig(draft, dpi=160)
    return replace(proof, heat_map_file=path)


@checked
def watch(
    champion: ChampionLike = None,
    *,
    seed: int | None = None,
    engine: str = "fast",
    record: str | Path | None = None,
    overwrite: bool = False,
    frames: int | None = None,
    settings: Mapping[str, object] | None = None,
    **options: object,
) -> None:
    """Shows a champion at play, until the window is closed.

    A notebook that has no display gets a recording in the cell instead.

    Args:
        champion, seed, engine, settings, options: As for `evaluate`. The seed's default is drawn.
        record: A .gif or .mp4 to write instead of opening a window.
        overwrite: Replace that file if it exists.
        frames: Stop after so many.

    Raises:
        InputError: An argument is wrong, or there is no display.
        RunError: The recording cannot be written.
    """
    from harness.views.window.display import has_screen, open_window
    from harness.views.window.solo import WATCHING_KEYS, Solo

    chosen, courses = champion_and_courses(
        champion, seed, options_layer(settings, **options).values
    )
    require_engine(chosen.game, engine)
    for note in notes_on(chosen.game, []):
        print(note, file=sys.stderr)
    if frames is not None:
        require_between("--frames", frames, 1, MAX_FRAMES)
    if record is None and (not is_in_notebook() or has_screen()):
        solo = Solo(chosen, courses, engine, WATCHING_KEYS)
        with suppress(KeyboardInterrupt), open_window() as window:
            window.play(solo, frames or math.inf)
        return
    from harness.views.window.recording import FORMATS, mp4_of, record_scene

    is_played_once = courses.kind.is_fixed and not frames  # however long that takes
    solo = Solo(chosen, courses.once() if is_played_once else courses, engine)
    length = math.inf if is_played_once else frames or RECORDED_FRAMES
    path = output_file("--record", record, [*FORMATS], overwrite) if record is not None else None
    if path:
        record_scene(solo, path, length)
    if is_in_notebook():
        from harness.optional.notebook import show_recording

        show_recording(path.read_bytes() if path else mp4_of(solo, length), path)


def champion_and_courses(
    champion: ChampionLike, seed: int | None, given: Mapping[str, object]
) -> tuple[Champion, Courses]:
    """The champion to show, and the courses that it is to play."""
    place = champion or locations.recall(locations.LATEST_CHAMPION) or _bundled(given)
    chosen, scenario = open_champion(place, given)
    if seed is None:
        seed = secrets.randbelow(10**6)
    require_between("--seed", seed, 0, MAX_SEED)
    return chosen, unseen_courses(chosen.game, scenario, seed)


def _bundled(given: Mapping[str, object]) -> Champion:
    """Of the champions that come with the package, the first whose own game is most as asked."""

    def agreement(champion: Champion) -> int:
        own = world(champion.game)
        return sum(own[key] == value for key, value in given.items() if key in own)

    return max(map(Champion.load, bundled_champions()), key=agreement)


def open_champion(
    champion: ChampionLike, given: Mapping[str, object], to_play: bool = True
) -> tuple[Champion, dict[str, object]]:
    """The champion in its changed game, and those of the given keys that are for a scenario.

    If it is `to_play`, or another game is given, the game is set up as it is now.
    """
    if not isinstance(champion, Champion):
        path = locations.champion_path(champion)
        _refuse_untrained(path)
        champion = Champion.load(path, given)
    game, scenario = with_options(champion.game, given)
    objects = {key: value for key, value in given.items() if callable(value)}  # a dump has names
    if to_play or given.keys() & set(game.keys_marked(Mark.DEFINING)):
        game = game.create(game.model_dump() | objects, dict.fromkeys(given, HERE), game.title)
    if len(game.output_names) != len(champion.game.output_names):
        theirs = abridged(champion.game.output_names)
        needed = counted(len(game.output_names), "output")
        raise InputError(f"those options need a network with {needed}; this one's are: {theirs}")
    return replace(champion, game=game), scenario


def _refuse_untrained(path: Path) -> None:
    is_shipped = not path.exists() and str(path) in EXPERIMENT_NAMES
    if is_shipped or path.suffix.lower() in (".yaml", ".yml", ".ini"):
        raise InputError(f"{path} is not a champion yet; train one first: {command('train', path)}")
    if path.suffix.lower() == ".py":
        raise InputError(f"{path} is code, which is not read back; name a run or a .json export")


def is_in_notebook() -> bool:
    """A kernel has imported IPython already, so nobody else needs to have it."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
