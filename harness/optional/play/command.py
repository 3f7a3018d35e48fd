"""The public call."""

from collections.abc import Mapping
from contextlib import suppress

from harness.commands.checking import checked
from harness.commands.playing import ChampionLike, champion_and_courses
from harness.config.layers import options_layer
from harness.core.art import art_of
from harness.errors import InputError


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
    from harness.optional.play.race import Race
    from harness.views.window.display import WINDOW_KEYS, open_window
    from harness.views.window.solo import Solo

    chosen, courses = champion_and_courses(
        champion, seed, options_layer(settings, **options).values
    )
    art = art_of(chosen.game)
    if not art.person:
        raise InputError(
            f"{chosen.game.title} has no seat for a person; 'watch' shows the champion alone"
        )
    with suppress(KeyboardInterrupt), open_window() as window:
        if art.person == "races":
            window.play(Race(chosen, courses))
        else:
            keys = (("Space", "pause"), ("N", "new match"), *WINDOW_KEYS)
            window.play(Solo(chosen, courses, "fast", keys, seated=True))
