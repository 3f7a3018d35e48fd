"""The versions of libraries, as a run records them."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version


def versions_of(modules: Iterable[str]) -> dict[str, str]:
    """The version of each of these top-level modules that has one.

    A loaded module is asked itself, since one package may have been installed over another.
    """
    versions = {}
    for name in sorted(modules):
        module = sys.modules.get(name)
        found = getattr(module, "__version__", None) or _installed(name)
        if found:
            versions["pygame-ce" if getattr(module, "IS_CE", False) else name] = str(found)
    return versions


@cache
def _installed(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(name)
    return None
