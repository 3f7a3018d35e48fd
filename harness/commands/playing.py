"""`evaluate`, `prove`, `watch` and `play`: what can be done with a champion."""

import math
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.commands.checking import checked
from harness.commands.results import Evaluation
from harness.config.champion import Champion
from harness.config.loading import apply_options, options_layer
from harness.core.extras import art_of, provable
from harness.core.game import Scenario
from harness.core.holdout import DEFAULT_LENGTH, MAX_EPISODES, STANDARD_EPISODES, Holdout
from harness.core.proof import Progress, Proof
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, require_between
from harness.files.writing import output_file, replacing
from harness.runs import locations

BUNDLED = Path(__file__).with_name("champions")  # one a course, each proved immortal on it
RECORDED_FRAMES, MAX_FRAMES = 300, 10**9

ChampionLike = str | Path | Champion | None


@checked
def evaluate(
    champion: ChampionLike = None,
    *,
    episodes: int = STANDARD_EPISODES,
    seed: int = 0,
    engine: str = "fast",
    settings: Mapping[str, object] | None = None,
    **options: object,
) -> Evaluation:
    """Plays courses that training never saw, and returns each outcome and their summary.

    Args:
        champion: A champion, its file or its run's folder. The default is the latest made.
        episodes, seed: How many random courses, and which.
        engine: "fast" or "ple".
        settings, options: Keys of the game or a scenario, such as `course`, `pipes` or `gaps`.

    Raises:
        InputError: An argument or the champion's file is wrong.
    """
    chosen, scenario = _open(champion, settings, options)
    chosen.game.check_engine(engine)
    require_between("--episodes", episodes, 1, MAX_EPISODES)
    require_between("--seed", seed, 0, MAX_SEED)
    holdout = Holdout(chosen.game, scenario, episodes, seed=seed, length=DEFAULT_LENGTH)
    outcomes = chosen.game.engine(holdout.scenarios(), engine)(chosen.policy)
    return Evaluation(chosen.game, outcomes, chosen.game.summarise(outcomes))


@checked
def prove(
    champion: ChampionLike = None,
    *,
    heat_map: str | Path | bool | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    settings: Mapping[str, object] | None = None,
    **options: object,
) -> Proof:
    """Settles whether any sequence of pipes kills it, and returns the verdict, killer and odds.

    Args:
        champion: As for `evaluate`.
        heat_map: A PNG file for a mortal bird's deadly pairs, or True for one under runs/.
        overwrite: Replace that file if it exists.
        progress: Called with the states searched and the states found.
        settings, options: Keys of the game, such as `course` and `tops`.

    Raises:
        InputError: An argument is wrong, or the method does not cover this champion.
    """
    chosen, scenario = _open(champion, settings, options)
    if scenario:
        raise InputError(f"a proof covers every scenario, so it takes no {', '.join(scenario)}")
    path = None
    if isinstance(heat_map, str | Path):
        path = output_file("--heat-map", heat_map, [".png"], overwrite)
    proof = provable(chosen.game).prove(chosen.policy, progress)
    if not (heat_map and proof.heat_map):
        return proof
    from harness.views.proofs import heat_map_figure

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

    Args:
        champion, seed, engine, settings, options: As for `evaluate`. The seed's default is drawn.
        record: A .gif or .mp4 to write instead of opening a window.
        overwrite: Replace that file if it exists.
        frames: Stop after so many.

    Raises:
        InputError: An argument is wrong, or there is no display.
        RunError: The recording cannot be written.
    """
    from harness.views.solo import WATCHING_KEYS, Solo
    from harness.views.window import open_window

    chosen, kind, scenarios, caption = _courses(champion, seed, settings, options)
    chosen.game.check_engine(engine)
    if frames is not None:
        require_between("--frames", frames, 1, MAX_FRAMES)
    if record is None:
        with suppress(KeyboardInterrupt), open_window() as window:
            window.play(Solo(chosen, scenarios, engine, caption, WATCHING_KEYS), frames or math.inf)
        return
    from harness.views.recording import FORMATS, record_show

    path = output_file("--record", record, [*FORMATS], overwrite)
    once = kind.is_fixed and not frames
    show = Solo(chosen, iter([kind]) if once else scenarios, engine, caption)
    record_show(show, path, math.inf if once else frames or RECORDED_FRAMES)


@checked
def play(
    champion: ChampionLike = None,
    *,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    **options: object,
) -> None:
    """Lets a person play beside or against a champion, until the window is closed.

    Args:
        champion, seed, settings, options: As for `watch`.

    Raises:
        InputError: An argument is wrong, the game has no seat for a person, or there is no display.
    """
    from harness.views.race import Race
    from harness.views.solo import SEATED_KEYS, Solo
    from harness.views.window import open_window

    chosen, _, scenarios, caption = _courses(champion, seed, settings, options)
    art = art_of(chosen.game)
    if not art.person:
        raise InputError(f"{chosen.game.name} has no seat for a person")
    with suppress(KeyboardInterrupt), open_window() as window:
        if art.person == "races":
            window.play(Race(chosen, scenarios, caption))
        else:
            window.play(Solo(chosen, scenarios, "fast", caption, SEATED_KEYS, seated=True))


def _courses(
    champion: ChampionLike,
    seed: int | None,
    settings: Mapping[str, object] | None,
    options: Mapping[str, object],
) -> tuple[Champion, Scenario, Iterator[Scenario], str]:
    """The champion to show, the kind of course, endless draws of it, and a caption for them."""
    from harness.views.solo import courses

    is_stock = options_layer(settings, **options)[0].get("course") == "stock"
    bundled = BUNDLED / f"{'stock' if is_stock else 'authors'}.json"
    place = champion or locations.recall(locations.LATEST_CHAMPION) or bundled
    chosen, scenario = _open(place, settings, options)
    first_seed = secrets.randbelow(10**6) if seed is None else seed
    require_between("--seed", first_seed, 0, MAX_SEED)
    kind, scenarios = courses(chosen.game, scenario, first_seed)
    caption = art_of(chosen.game).caption + ("" if kind.is_fixed else f", seed {first_seed}")
    return chosen, kind, scenarios, caption


def _open(
    champion: ChampionLike, settings: Mapping[str, object] | None, options: Mapping[str, object]
) -> tuple[Champion, dict[str, object]]:
    """The champion in its changed game, and the options that are for a scenario."""
    given = options_layer(settings, **options)[0]
    if not isinstance(champion, Champion):
        champion = Champion.load(locations.champion_path(champion), given)
    game, scenario = apply_options(champion.game, given)
    return replace(champion, game=game), scenario
