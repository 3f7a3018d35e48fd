"""Lets other people's pygame code run with no screen, and without touching our window."""

import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from harness.errors import InputError
from harness.files.reading import shipped_folder
from harness.quiet import quietly

PLE_HOME_PAGE = "https://github.com/ntasfi/PyGame-Learning-Environment"
_SILENT = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_AUDIODRIVER": "dummy",
    "SDL_NO_SIGNAL_HANDLERS": "1",
}
_screens: deque[Any] = deque(maxlen=1)  # the last that was asked for


def require_video_mode() -> None:
    """A game cannot convert pictures without one, and there is none after our window has closed."""
    import pygame

    # Inside `offscreen`, there is one already, and the question would reach our own stand-in.
    if pygame.display.get_surface is not _last_screen and not pygame.display.get_surface():
        with patch.dict(os.environ, SDL_VIDEODRIVER="dummy"):
            pygame.display.init()
        pygame.display.set_mode((1, 1))


@contextmanager
def offscreen() -> Iterator[None]:
    """Meanwhile, code that asks pygame for a window gets a plain surface."""
    # These stay set. SDL's audio thread reads the environment as it starts, and crashes if that
    # is being changed.
    for name, value in _SILENT.items():
        os.environ.setdefault(name, value)
    import pygame

    require_video_mode()
    with (
        patch.multiple(
            pygame.display,
            set_mode=_new_screen,
            get_surface=_last_screen,
            set_caption=_ignore,
            flip=_ignore,
            update=_ignore,
        ),
        _opening_in_python(),
    ):
        yield


@contextmanager
def _opening_in_python() -> Iterator[None]:
    """pygame opens pictures, fonts and sounds from C. Opening them here lets a run note them."""
    import pygame

    def noting(kind: type) -> type:
        def __init__(self: Any, *arguments: Any, **keywords: Any) -> None:
            _touch(*arguments)
            kind.__init__(self, *arguments, **keywords)  # type: ignore[misc]

        return type(kind.__name__, (kind,), {"__init__": __init__})

    def load(*arguments: Any, load: Any = pygame.image.load, **keywords: Any) -> Any:
        _touch(*arguments)
        return load(*arguments, **keywords)

    with (
        patch.object(pygame.image, "load", load),
        patch.object(pygame.font, "Font", noting(pygame.font.Font)),
        patch.object(pygame.mixer, "Sound", noting(pygame.mixer.Sound)),
    ):
        yield


def _touch(file: object = None, *_: object) -> None:
    if isinstance(file, str | os.PathLike) and Path(file).is_file():
        Path(file).open("rb").close()


def _new_screen(size: tuple[int, int], *_: object, **__: object) -> Any:
    import pygame

    _screens.append(pygame.Surface(size, depth=32))
    return _last_screen()


def _last_screen() -> Any:
    return _screens[0] if _screens else None


def _ignore(*_: object) -> None:
    pass


@cache
def ple_patch(name: str) -> ModuleType:
    """One of the modules in patches/. Without PLE, the error says how to get it."""
    checkout = os.environ.get("PLE_PATH")
    if checkout:
        folder = Path(checkout).expanduser().resolve()
        if not (folder / "ple" / "ple.py").is_file():
            raise InputError(f"PLE_PATH is {checkout}, which is not a checkout of {PLE_HOME_PAGE}")
        sys.path.insert(0, str(folder))
    spec = spec_from_file_location(f"{name}_patch", shipped_folder("patches") / f"{name}.py")
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    try:
        with quietly():
            spec.loader.exec_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs the PyGame Learning Environment ({error}). Get it from "
            f"{PLE_HOME_PAGE} and set PLE_PATH to the checkout"
        ) from None
    return module
