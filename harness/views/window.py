"""A pygame window, and its keys."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pygame

from harness.core.extras import FRAME_RATE
from harness.errors import InputError
from harness.quiet import quietly
from harness.views.show import Show

SPEEDS = (1, 2, 4, 8, 16, 64, math.inf)
PLAYBACK_KEYS = (("Space", "pause"), ("S", "single step"), ("← →", "slower, faster"))
_NO_DISPLAY = (
    "there is no display to open a window on. 'watch --record bird.gif' writes a recording "
    "instead, and 'report' a page that replays a run"
)


class Window:
    def __init__(self) -> None:
        self.speed, self.paused, self.closed, self.frames = 0, False, False, 0
        self.clock = pygame.time.Clock()

    def play(self, show: Show, frame_limit: float = math.inf) -> None:
        """Returns when the show is over, the viewer quits, or so many frames have been played."""
        picture = pygame.Surface(show.size, depth=32)
        _screen(show.size)
        while not (self.closed or show.finished or self.frames >= frame_limit):
            self._advance(show, min(self._read_keys(show), frame_limit - self.frames))
            speed = f"{SPEEDS[self.speed]}×" if self.speed < len(SPEEDS) - 1 else "flat out"
            show.draw(picture, "Paused" if self.paused else f"Speed: {speed}")
            self.present(picture)

    def present(self, picture: pygame.Surface) -> None:
        """Shows a picture, no sooner than a frame after the last."""
        _screen(picture.get_size()).blit(picture, (0, 0))
        pygame.event.pump()
        pygame.display.flip()
        self.clock.tick(FRAME_RATE)

    def _advance(self, show: Show, steps: float) -> None:
        deadline = time.monotonic() + 1 / FRAME_RATE if steps == math.inf else math.inf
        while steps > 0 and not show.finished and time.monotonic() < deadline:
            steps, self.frames = steps - 1, self.frames + 1
            if not show.step():
                break

    def _read_keys(self, show: Show) -> float:
        """Acts on the viewer's keys and returns how many frames to play."""
        single_steps = 0
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key in (pygame.K_q, pygame.K_ESCAPE):
                self.closed = True
            elif key == pygame.K_SPACE:
                self.paused = not self.paused
            elif key == pygame.K_s:
                self.paused, single_steps = True, single_steps + 1
            elif key in (pygame.K_RIGHT, pygame.K_PLUS, pygame.K_EQUALS):
                self.speed = min(self.speed + 1, len(SPEEDS) - 1)
            elif key in (pygame.K_LEFT, pygame.K_MINUS):
                self.speed = max(self.speed - 1, 0)
            elif key == pygame.K_n:
                show.skip()
        held = pygame.key.get_pressed()
        show.steer(held[pygame.K_DOWN] - held[pygame.K_UP])
        return single_steps if self.paused else SPEEDS[self.speed]


def _screen(size: tuple[int, int]) -> pygame.Surface:
    screen = pygame.display.get_surface()
    return screen if screen and screen.get_size() == size else pygame.display.set_mode(size)


@contextmanager
def open_window() -> Iterator[Window]:
    pygame.display.quit()  # PLE may have started the dummy driver
    try:
        with quietly():
            pygame.display.init()
    except pygame.error:
        raise InputError(_NO_DISPLAY) from None
    try:
        # With no screen, SDL silently falls back to a driver that shows nothing.
        driver = pygame.display.get_driver()
        if driver in ("offscreen", "dummy") and os.environ.get("SDL_VIDEODRIVER") != driver:
            raise InputError(_NO_DISPLAY)
        pygame.display.set_caption("flappy-neat")
        yield Window()
    finally:
        pygame.display.quit()
