"""Imports the user's code where it lies, apart from any other import of the same modules."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from harness.core.randomness import GLOBAL_STATE
from harness.naming import GIVEN
from harness.usercode.code import Code
from harness.usercode.pickling import unpickled
from harness.usercode.places import imported_users_modules, is_installed, is_users
from harness.usercode.sources import lone_file, with_sources


class Modules:
    """One import of some code. Python has its modules, and its path, only inside `active()`."""

    def __init__(self, codes: Sequence[Code]) -> None:
        self.sources = {module: source for code in codes for module, source in code.sources.items()}
        for source in self.sources.values():
            source.require_unedited()
        named = [code for code in codes if ":" in code.name]  # a registered id names no folder
        folders = [folder for code in named for folder in (code.root, code.folder)]
        folders += [
            source.root for source in self.sources.values() if str(source.root) not in sys.path
        ]
        # A file beside the code never takes the place of a library.
        libraries = [folder for folder in sys.path if is_installed(Path(folder))]
        self.path = [*libraries, *map(str, dict.fromkeys(folders))]
        # The caller's modules that are hidden. Until the sources are known, any may be one.
        are_known = all(code.sources or not code.module for code in codes)
        self.hidden = list(self.sources) if are_known else imported_users_modules()
        self.loaded: dict[str, ModuleType] = {}
        invalidate_caches()

    @contextmanager
    def active(self) -> Iterator[None]:
        """Raises `ChangedError` afterwards if a file was imported that has been edited."""
        with GLOBAL_STATE, _hiding([*self.hidden, *self.loaded]), self._on_the_path():
            sys.modules.update(self.loaded)
            count = len(sys.modules)
            try:
                yield
            finally:
                newest = list(sys.modules)[count:] if len(sys.modules) > count else []
                new = [name for name in newest if name in self.sources or is_users(name)]
                names = [name for name in (*self.loaded, *new) if name in sys.modules]
                self.loaded = {name: sys.modules.pop(name) for name in dict.fromkeys(names)}
        for name in self.sources.keys() & new:
            self.sources[name].require_unedited()

    @contextmanager
    def _on_the_path(self) -> Iterator[None]:
        callers_path = list(sys.path)
        callers_choice = sys.dont_write_bytecode
        sys.path[:0] = self.path
        sys.dont_write_bytecode = True  # which would outlive an edit made in the same second
        try:
            yield
        finally:
            if len(sys.path) > len(self.path) + len(callers_path):  # the code has added to it
                callers_own = set(callers_path) - set(self.path)
                self.path = [folder for folder in sys.path if folder not in callers_own]
            sys.path[:] = callers_path
            sys.dont_write_bytecode = callers_choice

    def gathered(self, code: Code, own_package: str | None = None) -> Code:
        """The code with its sources: what has been loaded so far, and what that may import."""
        with self.active():
            code = with_sources(code, self.loaded, own_package)
        self.sources |= code.sources
        return code


def import_code(code: Code) -> ModuleType:
    """The module in which the code's `member` is found. Its `Modules` must be active."""
    if not code.module:  # it was given as an object, and so gets one of its own
        module = ModuleType(GIVEN)
        setattr(module, code.member, unpickled(code.pickle) if code.given is None else code.given)
        return module
    spec = lone_file(code)
    if spec and spec.loader and code.module not in sys.modules:
        sys.modules[code.module] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[code.module])
    return import_module(code.module)


@contextmanager
def _hiding(names: Iterable[str]) -> Iterator[None]:
    hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    try:
        yield
    finally:
        sys.modules.update(hidden)
