"""One import of a game, with its instances. For a user's game this lives in a worker."""

import atexit
import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from harness.errors import InputError
from harness.optional.gymnasium.headless import allow_converting, stop_waiting
from harness.optional.gymnasium.making import Maker
from harness.usercode.code import Code
from harness.usercode.modules import Modules

Request = Callable[..., Any]  # a function whose first argument is a `Maker`


class Host:
    """Answers requests. If it `is_apart`, the process is the game's own."""

    def __init__(self, code: Code, is_apart: bool) -> None:
        self.code = code
        self.is_apart = is_apart
        self.modules = Modules([code])
        self.makers: dict[str, Maker] = {}  # by the environment's options, as JSON

    def answer(self, options: str, request: Request, arguments: Sequence[Any]) -> Any:
        if options not in self.makers:
            self.makers[options] = Maker(self.code, json.loads(options), self.is_apart)
        if not self.is_apart:
            return request(self.makers[options], *arguments)
        with self.modules.active():
            return request(self.makers[options], *arguments)

    def close(self) -> None:
        with suppress(InputError), self.modules.active():
            for maker in self.makers.values():
                maker.close()


# The rest is called in a worker, which has one host at a time.
_hosts: list[Host] = []


def start() -> None:
    """Makes this process one that plays games."""
    stop_waiting()
    atexit.register(_close)


def open_game(code: Code) -> None:
    """Imports the code afresh from now on, in its own folder."""
    _close()
    allow_converting()
    os.chdir(code.folder)
    _hosts.append(Host(code, is_apart=True))


def answer(options: str, request: Request, arguments: Sequence[Any]) -> Any:
    [host] = _hosts
    return host.answer(options, request, arguments)


def gathered() -> Code:
    """The open game's code, with its sources."""
    [host] = _hosts
    return host.modules.gathered(host.code)


def _close() -> None:
    while _hosts:
        _hosts.pop().close()
