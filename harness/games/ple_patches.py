"""Finds the real PLE, and loads our changes to it."""

import os
import sys
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from harness.errors import InputError
from harness.files.reading import shipped_folder
from harness.quiet import quietly

PLE_HOME_PAGE = "https://github.com/ntasfi/PyGame-Learning-Environment"


@cache
def ple_patch(name: str) -> ModuleType:
    """One of the modules in patches/. Without PLE, the error says how to get it."""
    checkout = os.environ.get("PLE_PATH")
    if checkout:
        folder = Path(checkout).expanduser().resolve()
        if not (folder / "ple" / "ple.py").is_file():
            raise InputError(f"PLE_PATH is {checkout}, which is not a checkout of {PLE_HOME_PAGE}")
        sys.path.insert(0, str(folder))
    spec = spec_from_file_location(f"{name}_patch", shipped_folder("patches") / f"{name}.py")
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    try:
        with quietly():
            spec.loader.exec_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs the PyGame Learning Environment ({error}). Get it from "
            f"{PLE_HOME_PAGE} and set PLE_PATH to the checkout"
        ) from None
    return module
