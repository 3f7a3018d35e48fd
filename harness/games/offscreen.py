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
from harness.files.reading import shipped
from harness.quiet import quietly

PLE_HOME_PAGE = "https://github.com/ntasfi/PyGame-Learning-Environment"
_SILENT = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_AUDIODRIVER": "dummy",
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "SDL_VIDEODRIVER": "dummy",
}
_screens: deque[Any] = deque(maxlen=1)  # the last that was asked for


@contextmanager
def offscreen() -> Iterator[None]:
    """Meanwhile, code that asks pygame for a window gets a plain surface."""
    with patch.dict(os.environ, _SILENT):
        import pygame

        if not pygame.display.get_surface():  # pictures cannot be converted without one
            pygame.display.init()
            pygame.display.set_mode((1, 1))

        def set_mode(size: tuple[int, int], *_: object, **__: object) -> pygame.Surface:
            _screens.append(pygame.Surface(size, depth=32))
            return get_surface()

        def get_surface() -> Any:
            return _screens[0] if _screens else None

        def ignore(*_: object) -> None:
            pass

        with patch.multiple(
            pygame.display,
            set_mode=set_mode,
            get_surface=get_surface,
            set_caption=ignore,
            flip=ignore,
            update=ignore,
        ):
            yield


@cache
def ple_patch(name: str) -> ModuleType:
    """One of the modules in patches/. Without PLE, the error says how to get it."""
    checkout = os.environ.get("PLE_PATH")
    if checkout:
        folder = Path(checkout).expanduser().resolve()
        if not (folder / "ple" / "ple.py").is_file():
            raise InputError(f"PLE_PATH is {checkout}, which is not a checkout of {PLE_HOME_PAGE}")
        sys.path.insert(0, str(folder))
    spec = spec_from_file_location(f"{name}_patch", shipped("patches") / f"{name}.py")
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
