"""The courses that a window shows, one after another."""

from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import NamedTuple

from harness.core.art import art_of
from harness.core.game import Game, Scenario
from harness.core.seeds import Stream

ENDLESS = 10**12  # a score at which nobody will still be watching


class Courses(NamedTuple):
    """A kind of scenario, and draws of it."""

    kind: Scenario
    draws: Iterator[Scenario]
    caption: str

    def once(self) -> "Courses":
        """The same courses, cut down to their first draw."""
        return self._replace(draws=islice(self.draws, 1))


def unseen_courses(game: Game, keys: Mapping[str, object], seed: int) -> Courses:
    """Endless draws of an unseen scenario with these keys, at a middling difficulty."""
    kinds = game.unseen(keys, ENDLESS)
    kind = kinds[(len(kinds) - 1) // 2]
    draws = (kind.drawn(Stream.TEST, seed, number) for number in count())
    caption = art_of(game).caption
    return Courses(kind, draws, caption if kind.is_fixed else f"{caption}, seed {seed}")
