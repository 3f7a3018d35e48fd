"""The user's modules: read once, and from then on imported from that copy.

So a run starts clean, an edit cannot reach a run in progress, and the code can be saved with the
results and travel to a cluster. A module keeps its real `__file__`, by which it may find its data.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from harness.core.randomness import GLOBAL_STATE
from harness.errors import InputError
from harness.files.reading import read_bytes
from harness.usercode.places import CopySpec, is_library, is_reserved
from harness.usercode.reads import Reads

MAX_SOURCE_BYTES = 16 * 1024 * 1024


class Source(NamedTuple):
    """One of the user's modules, as it was when first read."""

    file: str  # its place in a run folder, such as "lab/__init__.py"
    text: bytes
    origin: str  # where it was read

    @property
    def folders(self) -> list[str] | None:
        """Where its submodules are, if it is a package."""
        return [str(Path(self.origin).parent)] if self.file.endswith("/__init__.py") else None


class Modules(MetaPathFinder, Loader):
    """Inside `active()`, the user's modules are imported from `sources`.

    One that is not there yet is read and added. It is sought in `homes` before Python's path, but
    an installed library of the same name wins.
    """

    def __init__(self, sources: Mapping[str, Source], homes: Iterable[Path], reads: Reads) -> None:
        self.sources = dict(sources)
        self.homes = [str(home) for home in homes]
        self.reads = reads
        self.loaded: dict[str, ModuleType] = {}
        self.added_paths: list[str] = []  # what the code has put on sys.path

    @contextmanager
    def hiding(self, names: Iterable[str]) -> Iterator[None]:
        """Hides modules that the caller has imported, so that the code must find them afresh."""
        with GLOBAL_STATE:
            hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            try:
                yield
            finally:
                sys.modules.update(hidden)

    @contextmanager
    def active(self) -> Iterator[None]:
        """The caller's own modules of the same names are hidden meanwhile."""
        if not self.homes:  # all the code is ours
            yield
            return
        with self.hiding(self.sources):
            callers_path = list(sys.path)
            sys.modules.update(self.loaded)
            sys.path[:0] = self.added_paths
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self.added_paths = [each for each in sys.path if each not in callers_path]
                sys.path[:] = callers_path
                names = self.sources.keys() & sys.modules.keys()
                self.loaded = {name: sys.modules.pop(name) for name in names}

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if not self.add(name):
            return None
        source = self.sources[name]
        spec = CopySpec(name, self, origin=source.origin)
        spec.has_location = True
        spec.submodule_search_locations = source.folders
        return spec

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources[module.__name__]
        code = compile(decode_source(source.text), source.origin, "exec")
        self.reads.call(exec, code, vars(module))

    def add(self, name: str, even_if_installed: bool = False) -> bool:
        """Reads a module without running it. Returns whether it is the user's."""
        if name in self.sources:
            return True
        spec = self._locate(name, even_if_installed)
        if not spec or not (spec.origin or ".py").endswith(".py"):
            return False
        folders = spec.submodule_search_locations
        file = name.replace(".", "/") + ("/__init__.py" if folders else ".py")
        if spec.origin:
            text = self.reads.call(read_bytes, Path(spec.origin), MAX_SOURCE_BYTES)
            self.sources[name] = Source(file, text, str(Path(spec.origin).absolute()))
        else:  # a folder with no __init__.py
            folder = next(iter(folders or ()))
            self.sources[name] = Source(file, b"", str(Path(folder, "__init__.py").absolute()))
        return True

    def add_later_imports(self, texts: Sequence[bytes]) -> None:
        """Adds what `texts` and the sources would import, even if only inside a function."""
        for text in texts:
            for name in _imports(text, package=""):
                self.add(name)
        scanned: set[str] = set()
        while scanned != self.sources.keys():
            for module in self.sources.keys() - scanned:
                scanned.add(module)
                source = self.sources[module]
                for name in _imports(source.text, ".".join(source.file.split("/")[:-1])):
                    self.add(name)

    def _locate(self, name: str, even_if_installed: bool) -> ModuleSpec | None:
        package, _, child = name.rpartition(".")
        if package:
            folders = self.add(package) and self.sources[package].folders
            return PathFinder.find_spec(child, folders) if folders else None
        if is_reserved(name):
            return None
        finders = [each for each in sys.meta_path if not isinstance(each, Modules)]
        usual = next(filter(None, (each.find_spec(name, None) for each in finders)), None)
        if usual and is_library(usual):
            return usual if even_if_installed and usual.origin else None
        return PathFinder.find_spec(name, self.homes) or usual


def module_name_of(file: str) -> str:
    """A file is imported under a name of its own, as it may be called what a library is."""
    return re.sub(r"\W", "_", f"user {file}")


def source_files(sources: Mapping[str, Source]) -> dict[str, bytes]:
    """Each text by its place in a run folder."""
    files: dict[str, bytes] = {}
    for source in sorted(sources.values()):
        if files.setdefault(source.file, source.text) != source.text:
            raise InputError(f"two different files are both called {source.file}; rename one")
    return files


def _imports(text: bytes, package: str) -> Iterator[str]:
    """Every name in the text that could be a module which it imports."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.Import(names=names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module=module, names=names, level=level):
                    with suppress(ImportError):
                        base = resolve_name("." * level + (module or ""), package)
                        yield from (f"{base}.{alias.name}" for alias in names)
                case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                    if ast.unparse(function).endswith(("import_module", "__import__")):
                        yield name
