"""pygame for a process that only plays: it has no screen and no sound, and never waits."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from harness.errors import InputError, last_users_line

USUAL_RATE = 60  # frames a second
LOOP_TURNS = 100  # so many waits or reads of events in one import can only be a game's main loop
_NO_WINDOW = (2, 1)  # a size that no game asks for
_DRIVERS = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}
_turns: Iterator[int] | None = None  # counts them while a game is being imported


class _Looping(BaseException):
    """Ends a game's loop. It is not an `Exception`, which the loop might catch."""


class _Clock:
    """Says that every frame took just as long as it should, so a game that asks repeats."""

    rate: float = USUAL_RATE

    def tick(self, framerate: float = 0) -> int:
        _count_a_turn()
        self.rate = framerate or USUAL_RATE
        return self.get_time()

    def get_time(self) -> int:
        return round(1000 / self.rate)

    def get_fps(self) -> float:
        return float(self.rate)

    tick_busy_loop = tick
    get_rawtime = get_time


def stop_waiting() -> None:
    """Sets pygame up so, for the rest of this process's life."""
    os.environ.update(_DRIVERS)
    import pygame

    def counted(function: Any) -> Any:
        def call(*arguments: Any, **keywords: Any) -> Any:
            _count_a_turn()
            return function(*arguments, **keywords)

        return call

    poll = counted(pygame.event.poll)
    vars(pygame.time).update(Clock=_Clock, delay=counted(int), wait=counted(int))
    vars(pygame.event).update(get=counted(pygame.event.get), poll=poll)
    vars(pygame.event).update(wait=lambda *_, **__: poll())
    vars(pygame).update(Clock=_Clock)  # as pygame-ce has it
    vars(pygame.display).update(get_surface=partial(_own_window, pygame.display.get_surface))


def allow_converting() -> None:
    """A class may convert its pictures, and leave opening the window to a main program."""
    import pygame

    if not pygame.display.get_surface():
        pygame.display.set_mode(_NO_WINDOW)


def _own_window(get_surface: Callable[[], Any]) -> Any:
    surface = get_surface()
    return surface if surface and surface.get_size() != _NO_WINDOW else None


@contextmanager
def refusing_a_loop(name: str) -> Iterator[None]:
    """Guards an import, which would never end if the file began to play."""
    global _turns
    _turns = count(1)
    try:
        yield
    except _Looping as loop:
        raise InputError(
            f"{name} starts a game's loop as it is imported{last_users_line(loop)}. "
            'Put that loop under if __name__ == "__main__":'
        ) from None
    finally:
        _turns = None


def _count_a_turn() -> None:
    if _turns and next(_turns) > LOOP_TURNS:
        raise _Looping
