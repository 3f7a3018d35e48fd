"""One thread for a run's arithmetic."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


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
