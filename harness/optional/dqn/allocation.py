"""Spares a pixel DQN from having the system map its memory afresh for every batch."""

import ctypes
import platform

# From glibc's malloc.h.
M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3
LARGEST_REUSED = 32 * 2**20  # bytes in one block; the most that every glibc allows
MOST_KEPT = 2**30


def keep_freed_memory() -> None:
    """Has glibc keep freed blocks for the next batch. It lasts as long as the process."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED)
        mallopt(M_TRIM_THRESHOLD, MOST_KEPT)
