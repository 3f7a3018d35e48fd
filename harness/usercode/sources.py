"""Finds the Python files that some code consists of, without running any."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name, spec_from_file_location
from pathlib import Path

from harness.files.reading import read_bytes
from harness.usercode.code import MAX_SOURCE_BYTES, Code, Source
from harness.usercode.places import is_library, is_reserved


def with_sources(code: Code, loaded: Iterable[str], own_package: str | None) -> Code:
    """Follows the imports from the code and the `loaded` modules, those inside functions too.

    Its folder must be on Python's path. `own_package` is the user's even if it is installed.
    """
    sources: dict[str, Source] = {}
    libraries = set()
    pending = [code.module or "", *loaded, *_imports(code.listing.encode(), package="")]
    lone = lone_file(code)
    if lone and code.file:
        sources[lone.name] = Source(code.file, _text(lone), code.root)
        pending += _imports(sources[lone.name].text, package="")
    while pending:
        name = pending.pop()
        package, _, _ = name.partition(".")
        is_new = package and name not in sources and not is_reserved(package)
        outermost = _spec_of(package) if is_new else None
        if not outermost:
            continue
        if is_library(outermost) and package != own_package:
            libraries.add(package)
            continue
        parent, _, _ = name.rpartition(".")
        pending.append(parent)
        spec = _spec_of(name)  # the name may be that of a module's member
        if spec and (spec.origin or ".py").endswith(".py"):
            sources[name] = _source(name, spec)
            pending += _imports(sources[name].text, name if _folders(spec) else parent)
    return replace(code, sources=dict(sorted(sources.items())), libraries=sorted(libraries))


def lone_file(code: Code) -> ModuleSpec | None:
    """How to import the code's file, if it is named by one that is in no package."""
    if not code.module or not code.file or "/" in code.file:
        return None
    return spec_from_file_location(code.module, code.root / code.file)


def _spec_of(name: str) -> ModuleSpec | None:
    """Finds a module without running the packages around it, as `find_spec` would."""
    package, _, child = name.rpartition(".")
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    if not package:
        return find_spec(name)
    return PathFinder.find_spec(child, _folders(_spec_of(package)))


def _folders(spec: ModuleSpec | None) -> list[str]:
    """Where its submodules are, if it is a package."""
    return list(spec.submodule_search_locations or ()) if spec else []


def _source(name: str, spec: ModuleSpec) -> Source:
    folders = _folders(spec)
    file = name.replace(".", "/") + ("/__init__.py" if folders else ".py")
    path = Path(spec.origin or Path(folders[0], "__init__.py")).absolute()
    return Source(file, _text(spec), path.parents[file.count("/")])


def _text(spec: ModuleSpec) -> bytes:
    """A package with no `__init__.py` has none."""
    return read_bytes(Path(spec.origin), MAX_SOURCE_BYTES) if spec.origin else b""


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
