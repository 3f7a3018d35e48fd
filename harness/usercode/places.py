"""Tells the user's own modules from those of libraries."""

import sys
import sysconfig
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path

_ALWAYS_LIBRARIES = {"harness", "neat", "ple", "__main__", *sys.stdlib_module_names}


def imported_users_modules() -> list[str]:
    return [name for name in list(sys.modules) if is_users(name)]


def is_users(module_name: str) -> bool:
    """Whether a module that has been imported is the user's own."""
    spec = getattr(sys.modules.get(module_name), "__spec__", None)
    return isinstance(spec, ModuleSpec) and not is_library(spec)


def is_users_or_script(module_name: str) -> bool:
    """The running script is the user's too, though no run can import it."""
    return module_name == "__main__" or is_users(module_name)


def is_reserved(module_name: str) -> bool:
    """Whether a file of the user's must never be imported under this name."""
    package, _, _ = module_name.partition(".")
    return package in _ALWAYS_LIBRARIES


def is_library(spec: ModuleSpec) -> bool:
    """Whatever is installed is a library, and so is whatever is not Python source."""
    if is_reserved(spec.name):
        return True
    if spec.origin:
        return _is_library_file(spec.origin)
    folders = list(spec.submodule_search_locations or ())  # of a package with no __init__.py
    return not folders or is_installed(Path(folders[0]).parent)


@cache  # every loaded module is asked about, whenever the user's code is pickled
def _is_library_file(file: str) -> bool:
    return not file.endswith(".py") or is_installed(Path(file).parent)


@cache
def is_installed(folder: Path) -> bool:
    """Whether it is, or is inside, a folder into which libraries are installed."""
    if folder.name in ("site-packages", "dist-packages"):
        return True
    if str(folder) == sysconfig.get_path("stdlib"):
        return True
    if str(folder) in sys.path and any(folder.glob("*.dist-info")):  # pip install --target
        return True
    return folder.parent != folder and is_installed(folder.parent)
