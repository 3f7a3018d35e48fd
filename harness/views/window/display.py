"""A pygame window, and its keys."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pygame

from harness.core.art import FRAME_RATE
from harness.errors import InputError
from harness.quiet import quietly
from harness.views.window.scene import Scene

SPEEDS = (1, 2, 4, 8, 16, 64, math.inf)
PLAYBACK_KEYS = (("Space", "pause"), ("S", "single step"), ("← →", "speed"))
WINDOW_KEYS = (("F", "full screen"), ("Q", "quit"))
TITLE = "flappy-neat"
_BLIND_DRIVERS = ("offscreen", "dummy")
_NO_DISPLAY = (
    "there is no display to open a window on. 'watch --record bird.gif' writes a recording "
    "instead, and 'report' a page that replays a run"
)


class Window:
    """Plays scenes on the screen, at the speed that the viewer chooses."""

    def __init__(self) -> None:
        self.speed = 0
        self.paused = False
        self.is_open = False
        self.closed = False
        self.frames = 0
        self.windowed: tuple[int, int] | None = None  # its size before it filled the screen
        self.clock = pygame.time.Clock()

    def play(self, scene: Scene, frame_limit: float = math.inf) -> None:
        """Returns when the scene is over, the viewer quits, or so many frames have been played."""
        while not (self.closed or scene.finished or self.frames >= frame_limit):
            self._screen(scene.size)
            self._advance(scene, min(self._read_keys(scene), frame_limit - self.frames))
            speed = f"{SPEEDS[self.speed]}×" if self.speed < len(SPEEDS) - 1 else "flat out"
            scene.draw(self._screen(scene.size), "Paused" if self.paused else f"Speed: {speed}")
            self._flip(scene.art.frame_rate)

    def present(self, picture: pygame.Surface) -> None:
        """Shows one frame that the caller has drawn."""
        screen = self._screen(picture.get_size())
        area = picture.get_rect().fit(screen.get_rect())
        screen.blit(pygame.transform.smoothscale(picture, area.size), area)
        pygame.event.pump()
        self._flip()

    def _flip(self, frame_rate: int = FRAME_RATE) -> None:
        """Shows what has been drawn, no sooner than a frame after the last."""
        pygame.display.flip()
        self.clock.tick(frame_rate)

    def _screen(self, natural: tuple[int, int]) -> pygame.Surface:
        """The window's surface. The first call opens it, at its natural size if that fits."""
        screen = pygame.display.get_surface()  # a game may have had to make one before us
        if screen and self.is_open:
            return screen
        self.is_open = True
        desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0])
        wanted = pygame.Rect((0, 0), natural)
        size = natural if desktop.contains(wanted) else wanted.fit(desktop).size
        return pygame.display.set_mode(size, pygame.RESIZABLE)

    def _toggle_full_screen(self) -> None:
        if self.windowed:
            size = self.windowed
            self.windowed = None
            # Leaving full screen restores the size only on some systems, so it is a new window.
            pygame.display.quit()
            pygame.display.init()
            pygame.display.set_caption(TITLE)
            pygame.display.set_mode(size, pygame.RESIZABLE)
        else:
            self.windowed = pygame.display.get_window_size()
            pygame.display.set_mode(pygame.display.get_desktop_sizes()[0], pygame.FULLSCREEN)

    def _advance(self, scene: Scene, steps: float) -> None:
        """Plays so many frames. Flat out, that is as many as there is time for."""
        deadline = time.monotonic() + 1 / scene.art.frame_rate if steps == math.inf else math.inf
        while steps > 0 and not scene.finished and time.monotonic() < deadline:
            steps = steps - 1
            self.frames = self.frames + 1
            if not scene.step():
                break

    def _read_keys(self, scene: Scene) -> float:
        """Acts on the viewer's keys and returns how many frames to play."""
        single_steps = 0
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            is_click = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
            if key in (pygame.K_f, pygame.K_F11) or (key == pygame.K_ESCAPE and self.windowed):
                self._toggle_full_screen()
            elif event.type == pygame.QUIT or key in (pygame.K_q, pygame.K_ESCAPE):
                self.closed = True
            elif key in (pygame.K_n, pygame.K_r):
                scene.skip()
            elif scene.is_played:
                if is_click or key in (pygame.K_SPACE, pygame.K_UP):
                    scene.tap()
            elif key == pygame.K_SPACE:
                self.paused = not self.paused
            elif key == pygame.K_s:
                self.paused = True
                single_steps = single_steps + 1
            elif key in (pygame.K_RIGHT, pygame.K_PLUS, pygame.K_EQUALS):
                self.speed = min(self.speed + 1, len(SPEEDS) - 1)
            elif key in (pygame.K_LEFT, pygame.K_MINUS):
                self.speed = max(self.speed - 1, 0)
        held = pygame.key.get_pressed()
        scene.steer(held[pygame.K_DOWN] - held[pygame.K_UP])
        return single_steps if self.paused else SPEEDS[self.speed]


def has_screen() -> bool:
    """Whether a window would be seen."""
    with suppress(InputError), open_window():
        return pygame.display.get_driver() not in _BLIND_DRIVERS
    return False


@contextmanager
def open_window() -> Iterator[Window]:
    """Starts pygame's display, and ends it afterwards. Without a screen it raises `InputError`."""
    pygame.display.quit()  # PLE may have started the dummy driver
    try:
        with quietly():
            pygame.display.init()
    except pygame.error:
        raise InputError(_NO_DISPLAY) from None
    try:
        # With no screen, SDL silently falls back to a driver that shows nothing.
        driver = pygame.display.get_driver()
        if driver in _BLIND_DRIVERS and os.environ.get("SDL_VIDEODRIVER") != driver:
            raise InputError(_NO_DISPLAY)
        pygame.display.set_caption(TITLE)
        yield Window()
    finally:
        pygame.display.quit()
