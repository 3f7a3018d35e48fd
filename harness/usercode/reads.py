"""Notes the files that the user's code reads, since they decide a run as much as the code does."""

import hashlib
import os
import sys
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

from harness.errors import ChangedFileError
from harness.files.writing import write_file
from harness.usercode.places import is_installed

Returned = TypeVar("Returned")
Digests = Mapping[str, str]  # by the name of each file
ABSENT = "absent"  # this and the next stand in place of a digest
REWRITTEN = "rewritten"  # by the code itself, as a log or a cache is
MAX_COPY_BYTES = 1024 * 1024  # every run of a study keeps its own
_WRITING = os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_EXCL
_SYSTEM = ("/proc", "/sys", "/dev")
# What these open is not the user's data: a library as it loads, a cache, or a line for a warning.
_PLUMBING = ("importlib._bootstrap", "numba", "linecache", __name__)


class Reads:
    """Each file's digest, as it was first seen.

    A relative path keeps the name by which it was opened. One in the folder of a function is named
    from there, as in "<fitness>/w.json", so that the folder can be moved.
    """

    def __init__(self, homes: Mapping[str, Path], on_loading: Digests) -> None:
        """`on_loading` is what the code read when it was tried out, and must read again."""
        self.homes = {f"<{role}>/": home for role, home in homes.items()}
        self.on_loading = on_loading
        self.digests = dict(on_loading)
        self.runs_at_home = False  # if so, a relative path is one in its folder too
        self._written: set[str] = set()
        self._changed: str | None = None
        self._digest_of_version = lru_cache(_digest_of_version)
        if homes:
            _listen()

    def call(
        self, function: Callable[..., Returned], /, *arguments: Any, **keywords: Any
    ) -> Returned:
        """Whatever is opened during this call counts as read by the user's code."""
        return function(*arguments, **keywords)

    def require_steady(self) -> None:
        """Refuses a run whose code has seen two versions of one file."""
        if self._changed:
            raise ChangedFileError(
                f"{self.path(self._changed)}, which the code reads, is not what it was at the "
                "start. It has been changed, or a worker has another copy. Put it back, and run "
                "the same command again"
            )

    def require_same(self, recorded: Digests | None, folder: Path) -> None:
        """Refuses a run that read other files than these. It passes one that has no record."""
        if recorded is None:
            return
        for name in (*recorded, *self.on_loading):
            if recorded.get(name) == REWRITTEN:
                self.digests[name] = REWRITTEN
            if name not in self.digests:
                self.digests[name] = self._digest(name)
            if self.digests[name] not in (recorded.get(name), REWRITTEN):
                raise ChangedFileError(
                    f"{folder} was not run with this {self.path(name)}, which its code reads. "
                    "Put back the same file, here and on any workers, or choose another --out"
                )

    def copies(self) -> dict[str, bytes]:
        """The small files that the code finds beside itself, which a saved copy of it needs."""
        files = {}
        for name, digest in self.digests.items():
            prefix, _, place = name.partition("/")
            is_beside = f"{prefix}/" in self.homes and ".." not in Path(place).parts
            if is_beside and digest != ABSENT and digest == self._digest(name):
                path = self.path(name)
                if path.stat().st_size <= MAX_COPY_BYTES:
                    files[place] = path.read_bytes()
        return files

    def copy_into(self, folder: Path) -> None:
        """Saves the `copies`. A file that `folder` has already is left as it is."""
        for place, content in self.copies().items():
            if not (folder / place).exists():
                write_file(folder / place, content)

    def path(self, name: str) -> Path:
        """Where the file of this name is on this machine."""
        for prefix, home in self.homes.items():
            if name.startswith(prefix):
                return home / name.removeprefix(prefix)
        return Path(name)

    def _name(self, path: Path) -> str:
        if self.runs_at_home:
            path = path.absolute()
        for prefix, home in self.homes.items():
            if path.is_relative_to(home):
                return prefix + path.relative_to(home).as_posix()
        return path.as_posix()

    def _opened(self, path: Path, flags: int) -> None:
        name = self._name(path)
        if flags & _WRITING:  # what the code writes is its output, and not an input
            self._written.add(name)
            if name in self.digests:
                self.digests[name] = REWRITTEN
        elif name not in self._written and self.digests.get(name) != REWRITTEN and _is_data(path):
            digest = self._digest(name)
            if self.digests.setdefault(name, digest) != digest:
                self._changed = name

    def _digest(self, name: str) -> str:
        path = self.path(name)
        try:
            status = path.stat()
            return self._digest_of_version(path, status.st_mtime_ns, status.st_size)
        except (OSError, ValueError):
            return ABSENT


def _digest_of_version(path: Path, *_: int) -> str:
    """The other arguments are for the cache, as code may open one file for every outcome."""
    if not path.is_file():  # reading a pipe would use it up
        return ABSENT
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _is_data(path: Path) -> bool:
    return not any(map(path.is_relative_to, _SYSTEM)) and not is_installed(path.parent)


@cache
def _listen() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    """Python calls this as any file is opened. The stack shows whether the user's code asked."""
    if event != "open" or isinstance(arguments[0], int):
        return
    frame: FrameType | None = sys._getframe().f_back
    while frame and not str(frame.f_globals.get("__name__")).startswith(_PLUMBING):
        frame = frame.f_back
    if frame and frame.f_code is Reads.call.__code__:
        path, _, flags = arguments
        frame.f_locals["self"]._opened(Path(os.fsdecode(path)), flags)
