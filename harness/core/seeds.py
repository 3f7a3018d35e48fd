"""Separate random streams, so that no course serves two purposes."""

import secrets
from enum import IntEnum

import numpy as np

MAX_SEED = 2**63 - 1


class Stream(IntEnum):
    """What a seed is for. Runs depend on these numbers, so they must not change."""

    TRAINING = 1
    VALIDATION = 2
    TEST = 3
    USER_CODE = 4
    OPTIMISER = 5
    SOLVING = 6


def fresh_seed() -> int:
    """A seed for a user who gave none. It is short enough to type again."""
    return secrets.randbelow(10**9)


def derive(stream: Stream, *numbers: int) -> int:
    """A seed that depends only on the stream and the numbers."""
    words = np.array([stream, *numbers], np.uint64).view(np.uint32)
    return int(np.random.SeedSequence(words).generate_state(1, np.uint64)[0]) & MAX_SEED
