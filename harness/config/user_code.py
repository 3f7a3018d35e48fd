"""Users' modules: read once, then run from that copy, apart from every other run's.

So a run starts clean, an edit cannot reach a run in progress, and the code can travel to a
cluster and be saved with the results.
"""

import ast
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from harness.core.randomness import GLOBAL_STATE
from harness.errors import InputError
from harness.files.reading import read_bytes

MAX_SOURCE_BYTES = 16 * 1024 * 1024
_OURS = ("harness", "neat", "ple", "__main__")


class Source(NamedTuple):
    file: str  # its place in a run folder, such as "lab/__init__.py"
    text: bytes
    origin: str  # where it was read


class Modules(MetaPathFinder, Loader):
    """Inside `active()`, imports of these modules are served from `sources`."""

    def __init__(self, sources: Mapping[str, Source], homes: Sequence[Path] = ()) -> None:
        self.sources, self.homes = dict(sources), [*map(str, homes)]
        self.loaded: dict[str, ModuleType] = {}
        self.added_paths: list[str] = []

    @contextmanager
    def active(self) -> Iterator[None]:
        with GLOBAL_STATE:
            hidden = {name: sys.modules.pop(name) for name in self._hidden() if name in sys.modules}
            callers_path = sys.path[:]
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
                sys.modules.update(hidden)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.sources:
            self._meet(name, path)
        if name not in self.sources:
            return None
        source = self.sources[name]
        spec = ModuleSpec(name, self, origin=source.origin)
        spec.has_location = True
        if source.file.endswith("/__init__.py"):
            spec.submodule_search_locations = [str(Path(source.origin).parent)]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources[module.__name__]
        exec(compile(decode_source(source.text), source.origin, "exec"), vars(module))

    def _hidden(self) -> list[str]:
        return list(self.sources)

    def _meet(self, name: str, path: Sequence[str] | None) -> None:
        """A module that is not among the sources is being imported."""
        nearby = name.partition(".")[0] in self.sources or PathFinder.find_spec(name, self.homes)
        if nearby and (spec := self._locate(name, path)) and spec.origin:
            raise ImportError(
                f"{name} is imported by a computed name, so it cannot be saved with the run; "
                "import it at the top of the file"
            )

    def _locate(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Where a module of the user's is. An installed library wins over a neighbouring file."""
        finders = (each for each in sys.meta_path if not isinstance(each, Modules))
        spec = next(filter(None, (each.find_spec(name, path) for each in finders)), None)
        if name.partition(".")[0] not in self.sources:
            if spec and _is_library(name, spec):
                return None
            spec = None if path else PathFinder.find_spec(name, self.homes) or spec
        return spec if spec and (spec.origin or ".py").endswith(".py") else None


class Gatherer(Modules):
    """Reads every module of the user's that is imported, or that a function would import."""

    def add_package(self, name: str) -> None:
        """Takes it for the user's own even if it is installed."""
        if not self._take(name) and name not in _OURS and name not in sys.stdlib_module_names:
            spec = PathFinder.find_spec(name)
            if spec and (spec.origin or "").endswith(".py"):
                self._read(name, spec)

    def add_later_imports(self, *texts: bytes) -> None:
        pending = [("", text) for text in texts]
        scanned: set[str] = set()
        while pending or scanned != self.sources.keys():
            for name in self.sources.keys() - scanned:
                scanned.add(name)
                source = self.sources[name]
                pending.append((".".join(source.file.split("/")[:-1]), source.text))
            for name in _imports(*pending.pop()):
                self._take(name)

    def _take(self, name: str) -> bool:
        parent = name.rpartition(".")[0]
        if name not in self.sources and not parent:
            self._meet(name, None)
        elif name not in self.sources and self._take(parent):
            source = self.sources[parent]
            if source.file.endswith("/__init__.py"):
                folder = Path(source.origin).parent / name.rpartition(".")[2]
                for file in (folder / "__init__.py", folder.with_suffix(".py")):
                    if name not in self.sources and file.is_file():
                        self._add(name, file)
                if name not in self.sources and folder.is_dir():
                    self._add(name, folder / "__init__.py")
        return name in self.sources

    def _hidden(self) -> list[str]:
        return [*self.sources, *(name for name in [*sys.modules] if is_users(name))]

    def _meet(self, name: str, path: Sequence[str] | None) -> None:
        if path:
            self._take(name)
        elif spec := self._locate(name, None):
            self._read(name, spec)

    def _read(self, name: str, spec: ModuleSpec) -> None:
        folders = spec.submodule_search_locations or []
        self._add(name, Path(spec.origin or Path(next(iter(folders)), "__init__.py")))

    def _add(self, name: str, path: Path) -> None:
        file = name.replace(".", "/") + ("/__init__.py" if path.name == "__init__.py" else ".py")
        text = read_bytes(path, MAX_SOURCE_BYTES) if path.exists() else b""  # a bare folder
        self.sources[name] = Source(file, text, str(path.absolute()))


def source_files(sources: Mapping[str, Source]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for source in sorted(sources.values()):
        if files.setdefault(source.file, source.text) != source.text:
            raise InputError(f"two different files are both called {source.file}; rename one")
    return files


def is_users(module_name: str) -> bool:
    """Whether an imported module is the user's own code, as opposed to a library."""
    spec = getattr(sys.modules.get(module_name), "__spec__", None)
    if not isinstance(spec, ModuleSpec):
        return False
    return isinstance(spec.loader, Modules) or not _is_library(module_name, spec)


def _is_library(name: str, spec: ModuleSpec) -> bool:
    top = name.partition(".")[0]
    if top in _OURS or top in sys.stdlib_module_names:
        return True
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    is_source = place.endswith(".py") or bool(place and not spec.origin)
    return not is_source or _is_installed(str(Path(place).parent))


@cache
def _is_installed(folder: str) -> bool:
    path = Path(folder)
    if path.name in ("site-packages", "dist-packages") or folder == sysconfig.get_path("stdlib"):
        return True
    if folder in sys.path and any(path.glob("*.dist-info")):  # pip install --target
        return True
    return path.parent != path and _is_installed(str(path.parent))


def _imports(package: str, text: bytes) -> Iterator[str]:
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
