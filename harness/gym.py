"""Importing this registers `FlappyNeat-v0` with Gymnasium."""

from harness.errors import import_extra

import_extra("gymnasium", "gym").register(
    "FlappyNeat-v0", entry_point="harness.optional.environment.rendered:RenderedEnv"
)
