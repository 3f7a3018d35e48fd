"""What a run has to work with here: the versions of its code, its cores, threads and CPU time."""

import hashlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import SimpleNamespace

from threadpoolctl import ThreadpoolController

workers_clock = SimpleNamespace(seconds=0.0)  # the CPU time of this process's calls to workers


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


def source_digest() -> str:
    """Tells apart two checkouts of the harness that have one version number."""
    digest = hashlib.sha256()
    package = Path(__file__).parent
    for path in sorted(package.rglob("*.py")):
        folder, *_ = path.relative_to(package).parts
        if folder not in ("patches", "scenarios"):  # a wheel has them inside, and a checkout beside
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:8]


@contextmanager
def one_thread() -> Iterator[None]:
    """Limits the libraries that have been loaded so far to one thread each.

    More would round sums differently, and a seed would not repeat on other numbers of cores.
    """
    with ExitStack() as stack:
        torch = sys.modules.get("torch")
        if torch:  # which keeps a count of its own
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(_pools(len(sys.modules)).limit(limits=1))
        yield


@lru_cache(1)
def _pools(module_count: int) -> ThreadpoolController:
    """Finding them is slow, and only an import can add one."""
    return ThreadpoolController()


def usable_cores() -> int:
    """How many this process may run on."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(usable) or os.cpu_count() or 1


def cpu_seconds() -> float:
    """The time that this process has used, with that of its calls to workers."""
    seconds: float = workers_clock.seconds
    return time.process_time() + seconds
